/* How alike two profiles are: the sum of min(old share, new share), where a share is a count over
 * its profile's total. 1 for profiles that differ only in scale, 0 for those with nothing in
 * common. */
#ifndef COMPARE_OVERLAP_H
#define COMPARE_OVERLAP_H
#include "compare/overlap_edges.h"

/* The sum of the function weights. Unlike the profile's own, it does not saturate. */
double overlap_total(const struct profile *profile);

/* 0 if the total is. */
static inline double overlap_share(uint64_t count, double total) {
  return total > 0 ? (double)count / total : 0;
}

/* What the two counts of one function or edge add to an overlap. */
static inline double overlap_of(const uint64_t counts[SIDES], const double totals[SIDES]) {
  return MIN(overlap_share(counts[OLD], totals[OLD]), overlap_share(counts[NEW], totals[NEW]));
}

/* What one pair of functions adds to the overlap of edges. */
double overlap_of_edges(const struct edge_comparison *comparison, const double totals[SIDES]);
#endif
