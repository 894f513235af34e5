/* The rules for the names of symbols: how fdata spells them, and the suffixes that BOLT and the
 * compilers append. */
#ifndef MODEL_SYMBOL_NAME_H
#define MODEL_SYMBOL_NAME_H
#include "base/names.h"
#include "base/text.h"

/* The kind that starts an fdata location. Kinds 2 and 5 are read as 1 and 4. */
enum symbol_kind { SYMBOL_OUTSIDE = 0, SYMBOL_CODE = 1, SYMBOL_ADDRESS = 3, SYMBOL_MEMORY = 4 };

/* A table of symbols holds each as fdata writes it, with its kind and separators: "1 main ". */
enum { SYMBOL_SPELLING_AT = 2, SYMBOL_OVERHEAD = 3 };

/* The number in such a table of the symbol with this raw name. */
uint32_t symbol_intern(struct names *symbols, enum symbol_kind kind, const char *name);
/* The raw name for fdata's `spelling`: that same string, or a copy in `arena`. */
const char *symbol_unescape(struct arena *arena, const char *spelling);

static inline enum symbol_kind symbol_kind_of(const struct names *symbols, uint32_t symbol) {
  return (enum symbol_kind)(names_text(symbols, symbol)[0] - '0');
}

/* The length of `name` without the closing "(*N)" that some releases append. */
size_t function_name_length(const char *name, size_t length);
/* The length of `name` without a local symbol's number: "f/" of "f/2", "f/a.c/" of "f/a.c/1". */
size_t name_unnumbered_length(const char *name);
/* The length of `name` without all that marks a local symbol: "f" of "f/2" and of "f/a.c/1". */
size_t name_global_length(const char *name);
/* The length of `name` without local, LTO and clone suffixes: "f" of "f.isra.0.llvm.7/a.c/1". */
size_t name_common_length(const char *name);
/* The length of BOLT's "LTO common name", such as "f.llvm." of "f.llvm.7"; 0 if there is none. */
size_t name_lto_length(const char *name);
/* True for "f/2" and "f/a.c/1", the two ways in which BOLT names a local symbol. */
bool name_is_other_local_form(const char *a, const char *b);

/* The parts of a name that may hold a hash of the build, as Rust's and ThinLTO's do. */
struct name_hashes {
  uint64_t stem; /* Stands for the name without that hash. */
  uint64_t unit; /* The crate or module whose names all change together; 0 if there is no hash. */
};

/* The unit of generic Rust functions, which have a hash for each instance in one build. */
enum { UNIT_GENERIC = 1 };

struct name_hashes name_hashes(const char *name);
/* A quick test: false if the name has no unit. */
bool name_may_have_hash(const char *name);
#endif
