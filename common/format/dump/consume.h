/* Takes a line of a log apart. Each function consumes from the front of `rest`, and leaves it
 * alone if it returns false. */
#ifndef FORMAT_DUMP_CONSUME_H
#define FORMAT_DUMP_CONSUME_H
#include "io/words.h"

static inline struct line consume_bytes(struct line *rest, size_t length) {
  struct line taken = {rest->text, length};
  *rest = line_after(*rest, length);
  return taken;
}

/* A space in `words` stands for any number of blanks, none included. */
bool consume_words(struct line *rest, const char *words);
/* Everything before the first `stop`, or everything. */
struct line consume_until(struct line *rest, const char *stop);
/* A decimal below 2^64, cut down to COUNT_MAX. BOLT's mark for no count, 2^64-1, reads as 0. */
bool consume_count(struct line *rest, uint64_t *count);
/* A symbol, which may be in double quotes; returns it without them. */
struct line consume_symbol(struct line *rest);
#endif
