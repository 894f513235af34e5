/* When one run of a function may stand in for another. */
#ifndef MERGE_BREADTH_H
#define MERGE_BREADTH_H
#include "base/count.h"

/* How much a run saw of one function. */
struct breadth {
  size_t edges; /* Those that it took at all. */
  uint64_t weight;
};

/* True if run `a` saw too little to stand in for `b`: far fewer edges, or each so seldom that its
 * branches' odds are chance. */
static inline bool is_thinner(struct breadth a, struct breadth b) {
  enum { FEW_COUNTS = 32, FAR_LIGHTER = 1000 };
  bool shallow = a.weight < FEW_COUNTS * a.edges && a.weight < b.weight;
  return 4 * a.edges < 3 * b.edges ||
         (shallow && (a.edges < b.edges || a.weight < b.weight / FAR_LIGHTER));
}
#endif
