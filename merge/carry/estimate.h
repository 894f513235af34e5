/* Estimates the counts of a new body from those of the old one that it is paired with. */
#ifndef MERGE_CARRY_ESTIMATE_H
#define MERGE_CARRY_ESTIMATE_H
#include "match/code/blocks.h"
#include "merge/carry/old_counts.h"

/* By node and by link of the new body, in the steps of the old counts. */
struct estimate {
  int64_t *nodes;
  struct link_count *links; /* Zeros for plain samples. */
};

/* Without `is_partner`, the new function holds only a part of the old, and has callers of its own.
 */
struct estimate estimate_counts(const struct code_pairing *pairing, const struct old_counts *old,
                                bool is_partner);
void estimate_free(struct estimate *estimate);
#endif
