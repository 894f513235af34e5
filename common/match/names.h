/* The parts of a symbol's name that last from build to build. */
#ifndef MATCH_NAMES_H
#define MATCH_NAMES_H
#include "model/symbol_name.h"

/* Hashes of a name up to name_unnumbered_length() and up to name_common_length(). The second keeps
 * a cold fragment apart from its function. */
uint64_t name_unnumbered_key(const char *name);
uint64_t name_common_key(const char *name);

typedef ARRAY(uint64_t) word_list;

/* Appends hashes of the words that a reader sees in the demangled name: each identifier, and its
 * parts between underscores and capitals. */
void name_add_words(word_list *words, const char *name);
#endif
