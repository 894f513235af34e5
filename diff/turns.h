/* Finds the hot branches that flipped, and the indirect calls that changed their main target. */
#ifndef DIFF_TURNS_H
#define DIFF_TURNS_H
#include "compare/overlap_edges.h"

/* A branch or call whose most taken edge is another one now. */
struct turn {
  uint32_t functions[SIDES];
  struct edge favourites[SIDES];
  uint64_t totals[SIDES]; /* Of all its edges. */
  double heat;            /* The lesser of its two shares of the weight. */
};

typedef ARRAY(struct turn) turn_list;

/* Adds those of one pair of functions. `totals` are the profiles' weights. */
void turns_find(turn_list *turns, const uint32_t functions[SIDES],
                const struct edge_comparison *comparison, const double totals[SIDES]);
/* Hottest first. */
void turns_sort(turn_list *turns);

/* The part of the turn's count on `side` that took the edge which is the favourite on `of`. */
static inline double turn_odds(const struct turn *turn, enum side of, enum side side) {
  return (double)turn->favourites[of].counts[side] / (double)turn->totals[side];
}
#endif
