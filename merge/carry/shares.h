/* Shares the counts of old units among the new ones that may stand for them. */
#ifndef MERGE_CARRY_SHARES_H
#define MERGE_CARRY_SHARES_H
#include "merge/carry/estimator.h"

/* Sets each wish's `share` and `trust`. */
void share_counts(struct estimator *estimator);
#endif
