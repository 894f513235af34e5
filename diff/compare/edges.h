/* Compares the edges of all paired functions. */
#ifndef DIFF_EDGES_H
#define DIFF_EDGES_H
#include "diff/compare/review.h"

/* Sets the overlaps of edges, the uncompared shares and the flips; NaN where no edge compares. */
void edges_measure(struct review *review);
#endif
