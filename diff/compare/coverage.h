/* How much of the new profile's weight the old profile is still good for. */
#ifndef DIFF_COVERAGE_H
#define DIFF_COVERAGE_H
#include "diff/compare/review.h"

/* Sets `still_valid`, `coverage` and `refresh`, once each change has its shares and its verdict. */
void coverage_measure(struct review *review);
#endif
