/* A change's two functions as -u and the HTML page show them: with their instructions where there
 * are binaries, and with their blocks paired. */
#ifndef DIFF_PAIR_H
#define DIFF_PAIR_H
#include "diff/print/wording.h"
#include "match/block_match.h"
#include "report/located.h"

struct shown_pair {
  const struct function *functions[SIDES]; /* NULL where it is absent. */
  bool comparable;                         /* Both are there, and in one form. */
  struct block_matching blocks;            /* Zero if they share their block ids, or have none. */
  struct located_function located[SIDES];
};

/* With `texts`, source lines have their text, and one binary is enough for instructions. */
void shown_pair_make(struct shown_pair *pair, struct wording *words, const struct change *change,
                     struct source_text *texts);
void shown_pair_free(struct shown_pair *pair);
#endif
