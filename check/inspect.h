/* Reads one file with the common readers, and turns all that they noticed into a report. */
#ifndef CHECK_INSPECT_H
#define CHECK_INSPECT_H
#include "check/report.h"
#include "format/load.h"

/* Fills `report`, which is zero but for its path. `release` is the one asked about, or 0. The
 * file stays in the loader's scratch space. */
void inspect_file(struct loader *loader, unsigned release, struct report *report);
#endif
