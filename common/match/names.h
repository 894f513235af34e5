/* The parts of a symbol's name that last from build to build. */
#ifndef MATCH_NAMES_H
#define MATCH_NAMES_H
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of `name` without a local symbol's number: "f/" of "f/2", "f/a.c/" of "f/a.c/1". */
size_t name_unnumbered_length(const char *name);
/* The length of `name` without local, LTO and clone suffixes: "f" of "f.isra.0.llvm.7/a.c/1". */
size_t name_common_length(const char *name);
/* True for "f/2" and "f/a.c/1", the two ways in which BOLT names a local symbol. */
bool name_is_other_local_form(const char *a, const char *b);
/* Hashes of the two. The second keeps a cold fragment apart from its function. */
uint64_t name_unnumbered_key(const char *name);
uint64_t name_common_key(const char *name);

typedef ARRAY(uint64_t) word_list;

/* Appends hashes of the words that a reader sees in the demangled name: each identifier, and its
 * parts between underscores and capitals. */
void name_add_words(word_list *words, const char *name);
#endif
