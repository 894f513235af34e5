/* Reads one file with the common readers, and turns all that they noticed into a report. */
#ifndef CHECK_LINT_LINT_H
#define CHECK_LINT_LINT_H
#include "check/lint/report.h"
#include "format/load.h"

/* Fills `report`, which is zero but for its path and `is_stream`. `release` is the one asked about,
 * or 0. The file stays in the loader's scratch space. */
void lint_file(struct loader *loader, unsigned release, struct report *report);
#endif
