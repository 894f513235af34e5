/* Reads meaning into a review's figures. */
#ifndef DIFF_VERDICTS_H
#define DIFF_VERDICTS_H
#include "diff/compare/review.h"

/* Two workloads take different paths through one function, and its fdata offsets then disagree
 * just as if it had changed. Withdraws such verdicts where nearly all other functions agree. Needs
 * only the function overlap. */
void verdicts_doubt_offsets(struct review *review);
/* Sets each change's trend, the groups, and the verdicts on the code and on the workload. */
void verdicts_reach(struct review *review);
#endif
