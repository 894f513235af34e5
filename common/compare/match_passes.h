/* What the passes of match_functions() share. Private to compare/. */
#ifndef COMPARE_MATCH_PASSES_H
#define COMPARE_MATCH_PASSES_H
#include "compare/match.h"

static inline bool match_is_open(const struct matching *matching, enum side side,
                                 uint32_t function) {
  return matching->partners[side][function].function == NO_FUNCTION;
}

/* Records a pair. Related names outrank `evidence` as its kind. */
void match_pair(struct matching *matching, uint32_t old, uint32_t new, enum match_kind evidence);
/* Pairs open functions that are alike in code, neighbours and name. */
void match_similar(struct matching *matching);
#endif
