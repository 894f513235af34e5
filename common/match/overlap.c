#include "match/overlap.h"

double overlap_total(const struct profile *profile) {
  double total = 0;
  for (uint32_t f = 0; f < profile->function_count; f++)
    total += (double)profile->functions[f].weight;
  return total;
}

double overlap_of_edges(const struct edge_comparison *comparison, const double totals[SIDES]) {
  double overlap = 0;
  for (size_t i = 0; i < comparison->edges.count; i++)
    overlap += overlap_of(comparison->edges.items[i].counts, totals);
  return overlap;
}
