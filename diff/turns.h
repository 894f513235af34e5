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

/* What is known of the code of a pair of functions, from least to most. */
enum sameness {
  MAY_DIFFER,
  SAME_OFFSETS, /* fdata in which nothing speaks of two builds; a jump's target may have moved. */
  SAME_HASH,    /* The same branches. A hash leaves out the callees. */
  SAME_BINARY,
};

/* Adds those of one pair of functions. `totals` are the profiles' weights. */
void turns_find(turn_list *turns, uint32_t function, const struct edge_comparison *comparison,
                const double totals[SIDES], enum sameness sameness);
/* Hottest first. */
void turns_sort(turn_list *turns);

/* The part of the turn's count on `side` that took the new favourite. */
static inline double turn_odds(const struct turn *turn, enum side side) {
  return (double)turn->favourites[NEW].counts[side] / (double)turn->totals[side];
}
#endif
