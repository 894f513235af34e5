/* Listings number their labels by position, so one new block would change every label after it. */
#ifndef DIFF_UNIFIED_LABELS_H
#define DIFF_UNIFIED_LABELS_H
#include "base/text.h"

/* Gives each block of the listing `new` the label of its counterpart in `old`. Blocks without one
 * that follow .L7 become .L7+1, .L7+2 and so on. */
void relabel_like(struct text *new, const struct text *old);
#endif
