/* Finds the hot branches that flipped, and the indirect calls that changed their main target. */
#ifndef DIFF_TURNS_H
#define DIFF_TURNS_H
#include "match/overlap_edges.h"

/* A branch or call whose most taken edge is another one now. */
struct turn {
  uint32_t function; /* In the new profile. */
  struct edge favourites[SIDES];
  uint64_t totals[SIDES]; /* Of all its edges. */
  double heat;            /* The lesser of its two shares of the weight. */
};

typedef ARRAY(struct turn) turn_list;

/* What may have been edited between the two functions. A function's hash leaves out its callees. */
struct edits {
  bool branches, calls;
};

/* Adds those of one pair of functions. `totals` are the profiles' weights. */
void turns_find(turn_list *turns, uint32_t function, const struct edge_comparison *comparison,
                const double totals[SIDES], struct edits edits);
/* Hottest first. */
void turns_sort(turn_list *turns);

/* The part of the turn's count on `side` that took the new favourite. */
static inline double turn_odds(const struct turn *turn, enum side side) {
  return (double)turn->favourites[NEW].counts[side] / (double)turn->totals[side];
}
#endif
