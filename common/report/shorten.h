/* Shortens names for tables and graphs. Widths are in characters, and labels are valid UTF-8. */
#ifndef REPORT_SHORTEN_H
#define REPORT_SHORTEN_H
#include "base/text.h"

/* The columns that a text report keeps to. */
enum { REPORT_WIDTH = 120 };

size_t label_width(const char *label);
/* Adds `label`. If it is wider than `width`, "..." replaces its parameters, then its template
 * arguments from the inside out, and last its middle. */
void label_add_within(struct text *out, const char *label, size_t width);
/* The same; but if `rival` would then read the same, adds the part where the two differ. */
void label_add_unlike(struct text *out, const char *label, const char *rival, size_t width);
#endif
