/* An annotated function as a listing for a terminal. */
#ifndef REPORT_ANNOTATED_TEXT_H
#define REPORT_ANNOTATED_TEXT_H
#include "report/annotated.h"
#include "report/labels.h"
#include "report/source_text.h"

/* Adds the instructions of a function that fits and has its text. An indirect call or jump lists
 * its `top` hottest targets. Blocks without a count are only mentioned, unless `top` is SIZE_MAX.
 */
void annotated_print(struct text *out, const struct annotated_function *annotated,
                     struct labels *labels, struct source_text *source_text, size_t top);
/* Adds "shelf.c:42": the file without its directory, fit for a terminal. */
void annotated_add_place(struct text *out, const struct source_line *source);
/* Adds valid UTF-8, with "..." for its end if it is wider than `width`. */
void annotated_add_cut(struct text *out, const char *string, size_t width);
#endif
