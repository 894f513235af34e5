/* Finds the hot branches that flipped, and the indirect calls that changed their main target. */
#ifndef DIFF_BRANCH_FLIPS_H
#define DIFF_BRANCH_FLIPS_H
#include "match/overlap_edges.h"

/* A hot site has this share of the weight in both profiles. */
static const double HOT_SITE = 0.0001;

/* Where a flip lies in the new binary's function, if that is known. */
struct flip_offsets {
  bool known;
  uint64_t site, targets[SIDES];
};

/* A branch or call whose most taken edge is another one now. */
struct branch_flip {
  uint32_t function; /* In the new profile. */
  struct edge main_edges[SIDES];
  uint64_t totals[SIDES]; /* Of all its edges. */
  double heat;            /* The lesser of its two shares of the weight. */
  struct flip_offsets offsets;
};

typedef ARRAY(struct branch_flip) branch_flip_list;

/* What is known of the code of a pair of functions, from least to most. */
enum sameness {
  MAY_DIFFER,
  SAME_OFFSETS, /* fdata in which nothing speaks of two builds; a jump's target may have moved. */
  SAME_HASH,    /* The same branches. A hash leaves out the callees. */
  SAME_BINARY,
};

/* Adds those of one pair of functions. `totals` are the profiles' weights. */
void branch_flips_find(branch_flip_list *flips, uint32_t function,
                       const struct edge_comparison *comparison, const double totals[SIDES],
                       enum sameness sameness);
/* Hottest first. */
void branch_flips_sort(branch_flip_list *flips);

/* The part of the flip's count on `side` that took the new main edge. */
static inline double branch_flip_odds(const struct branch_flip *flip, enum side side) {
  return (double)flip->main_edges[NEW].counts[side] / (double)flip->totals[side];
}
#endif
