/* Cuts YAML text into pieces where a function or a block starts, and takes the numbers out of a
 * piece, which leaves a shape that recurs. These are guesses about text, not a grammar: cache.h has
 * libyaml confirm each shape once. */
#ifndef FORMAT_YAML_MASK_H
#define FORMAT_YAML_MASK_H
#include "base/text.h"
#include "format/yaml/tokens.h"

/* What a piece starts with, or is followed by. */
enum cut { CUT_FILE, CUT_FUNCTION, CUT_BLOCK };

#define FUNCTION_START "  - name:"
#define BLOCK_START "      - bid:"

/* In a shape, each of these stands for a hole. YAML text cannot hold them. */
enum {
  MASK_TEXT = 1,
  MASK_NUMBER,
  MASK_COUNT, /* Two holes: a `cnt`, and the ", mis: N" that comes and goes after it. */
};

/* Its buffers serve piece after piece. */
struct piece {
  const char *end;
  enum cut next; /* CUT_FILE if it runs to the limit. */
  struct text shape;
  ARRAY(struct hole) holes;
};

/* Masks the whole lines from `start` up to the next cut, or to `limit`. */
void piece_mask(struct piece *piece, enum cut cut, const char *start, const char *limit);
void piece_free(struct piece *piece);
#endif
