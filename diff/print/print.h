/* The report in each format. */
#ifndef DIFF_PRINT_H
#define DIFF_PRINT_H
#include "diff/print/summary.h"

#include <stdio.h>

void print_text(FILE *stream, struct summary *summary, bool colour);
/* At most as long as a comment on GitHub may be. */
void print_markdown(FILE *stream, struct summary *summary);
void print_json(FILE *stream, struct summary *summary);
void print_html(FILE *stream, struct summary *summary);
#endif
