/* Reads meaning into a review's figures. */
#ifndef DIFF_VERDICTS_H
#define DIFF_VERDICTS_H
#include "diff/compare/review.h"

/* Sets each change's trend, the groups, and the verdicts on the code and on the workload. */
void verdicts_reach(struct review *review);
#endif
