/* The unified diff of two functions' texts (report/function_text.h). */
#ifndef DIFF_UNIFIED_H
#define DIFF_UNIFIED_H
#include "report/labels.h"

struct unified_side {
  struct labels *labels;
  uint32_t function; /* NO_FUNCTION if this side lacks it. */
};

/* Adds "--- old/NAME", "+++ new/NAME" and the hunks, as lines fit for a terminal; in colour if
 * asked. Returns false, and adds nothing, if the two texts are equal. The time is near linear. */
bool unified_add(struct text *out, struct unified_side old, struct unified_side new, bool colour);
#endif
