/* Tells whether two profiles differ in nothing but one factor on all counts. It is exact: one
 * count that is off by one is a difference. Zero is a test that has seen nothing. */
#ifndef DIFF_SCALE_H
#define DIFF_SCALE_H
#include "match/overlap_edges.h"

struct scale_test {
  uint64_t factor[SIDES]; /* The first pair of counts that are not 0. */
  bool failed;
};

void scale_add_counts(struct scale_test *test, uint64_t was, uint64_t now);
/* All counts of a pair of functions, and what their blocks say of the code. */
void scale_add_functions(struct scale_test *test, const struct matching *matching,
                         const struct function *old, const struct function *new,
                         const struct edge_comparison *edges);
/* The fdata records that belong to no function: memory accesses and arrivals from outside. */
void scale_add_outside_records(struct scale_test *test, const struct matching *matching);
#endif
