/* The sentences on --binary that the text and the annotations share. */
#ifndef CHECK_PRINT_BINARY_H
#define CHECK_PRINT_BINARY_H
#include "check/lint/report.h"

/* "21.0% parse/1: +0xb3 is inside an instruction", not yet escaped. */
void print_stale_function(struct text *out, const struct stale_function *function);
/* What to do about a file that exceeds the limit, not yet escaped. */
void print_stale_advice(struct text *out, const struct report *report);
/* All that the text report says of the file's binary. */
void print_binary_report(struct text *out, const struct report *report);
#endif
