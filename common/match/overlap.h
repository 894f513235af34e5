/* How alike two profiles are: the sum of min(old share, new share), where a share is a count over
 * its profile's total. 1 for profiles that differ only in scale, 0 for those with nothing in
 * common. */
#ifndef MATCH_OVERLAP_H
#define MATCH_OVERLAP_H
#include "match/overlap_edges.h"

/* The sum of the function weights. Unlike the profile's own, it does not saturate. */
double overlap_total(const struct profile *profile);

/* part / whole, or 0 if `whole` is 0. */
static inline double share_of(uint64_t part, double whole) {
  return whole > 0 ? (double)part / whole : 0;
}

/* What the two counts of one function or edge add to an overlap. */
static inline double overlap_of(const uint64_t counts[SIDES], const double totals[SIDES]) {
  return MIN(share_of(counts[OLD], totals[OLD]), share_of(counts[NEW], totals[NEW]));
}

/* What one pair of functions adds to the overlap of edges. */
double overlap_of_edges(const struct edge_comparison *comparison, const double totals[SIDES]);
#endif
