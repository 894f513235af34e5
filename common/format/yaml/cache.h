/* Remembers the tokens of each shape of piece, so that libyaml parses a shape only once.
 *
 * A piece is parsed between a prefix, which opens the collections that it lies in, and the start of
 * the piece that follows it. If libyaml arrives at that piece in the state that the next prefix
 * builds, the cut was a true one, and the tokens are those that the whole file would have given. */
#ifndef FORMAT_YAML_CACHE_H
#define FORMAT_YAML_CACHE_H
#include "base/names.h"
#include "format/yaml/mask.h"

/* Text that brings libyaml to the state at a cut, and what it yields on the way. */
struct cut_prefix {
  const char *text;
  unsigned lines, tokens;
};

extern const struct cut_prefix cut_prefixes[]; /* For each enum cut. */

struct shape {
  struct token *tokens; /* Their lines count from the start of the piece. */
  size_t token_count, hole_count;
  uint64_t lines;
};

/* Zero is an empty cache. One thread owns it. */
struct yaml_cache {
  struct names keys;
  ARRAY(struct shape) shapes; /* Numbered like `keys`. No tokens: its holes were not confirmed. */
  struct arena arena;
  struct shape literal;
  ARRAY(struct token) tokens;
  struct text text;
};

/* The tokens of the piece that starts at `start`, valid until the next call. NULL if it is faulty
 * or was cut in the wrong place; the caller then reads on without the cache. */
const struct shape *yaml_cache_find(struct yaml_cache *cache, enum cut cut, const char *start,
                                    struct piece *piece);
void yaml_cache_free(struct yaml_cache *cache);
#endif
