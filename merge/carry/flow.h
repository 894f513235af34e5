/* Finds the counts that obey "what enters a node leaves it" and lie nearest to wished counts. */
#ifndef MERGE_CARRY_FLOW_H
#define MERGE_CARRY_FLOW_H
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* The node that stands for everything outside the graph. It gives and takes any amount. */
enum { FLOW_OUTSIDE = 0 };

/* Wishes up to this size cannot overflow a sum. */
#define FLOW_MAX_WISH ((int64_t)1 << 36)

struct flow_arc {
  uint32_t from, to;
  int64_t wish;
  uint32_t firmness; /* The cost of missing the wish, relative to other arcs. At most 2^20. */
  bool is_floor;     /* Falling short of the wish is far worse than exceeding it. */
  int64_t count;     /* The result; never negative. */
};

typedef ARRAY(struct flow_arc) flow_arc_list;

/* What it costs to raise `arc` from `count` to `count` + 1. Negative below the wish. */
int64_t flow_slope(const struct flow_arc *arc, int64_t count);

/* Sets every arc's count, at the least total cost. The work is capped in proportion to the graph;
 * if the cap is met, some nodes stay out of balance. */
void flow_fit(struct flow_arc *arcs, size_t arc_count, uint32_t node_count);
#endif
