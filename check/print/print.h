/* The three forms of the result. */
#ifndef CHECK_PRINT_PRINT_H
#define CHECK_PRINT_PRINT_H
#include "check/summary.h"

/* With `quiet`, only the findings and the outliers. */
void print_text(FILE *out, const struct summary *summary, bool quiet, bool colour);
void print_json(FILE *out, const struct summary *summary);
/* Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
void print_github(FILE *out, const struct summary *summary);

/* Adds a sentence on the reported verdicts that rest on releases that were not run, if any do. */
void print_unrun_note(struct text *out, const struct summary *summary);
#endif
