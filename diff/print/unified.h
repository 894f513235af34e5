/* -u: the unified diff of two functions' texts (report/function_text.h). */
#ifndef DIFF_UNIFIED_H
#define DIFF_UNIFIED_H
#include "diff/print/wording.h"

/* Replaces `patch` with "--- old/NAME", "+++ new/NAME" and the hunks, as lines fit for a terminal.
 * False if no diff was asked for, or the texts are equal. The time is near linear. */
bool unified_diff(struct text *patch, struct wording *words, const struct change *change,
                  bool colour);
#endif
