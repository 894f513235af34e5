/* Pre-aggregated text, which `perf2bolt --pa` reads: one record of model/trace.h on each line, and
 * `E NAME` for each event. The header says `samples` if the file has `S` records and no others. */
#ifndef FORMAT_PREAGGREGATED_PREAGGREGATED_H
#define FORMAT_PREAGGREGATED_PREAGGREGATED_H
#include "format/reader.h"

#include <stdio.h>

extern const struct reader_type preaggregated_reader;

/* True if `line`, the first with content and trimmed, starts as a record of this format does. */
bool preaggregated_detect(struct line line);
/* Events first, then the traces. Uses a spelling that only trunk reads only where a file that was
 * read needed it: for the mispredictions of a `T` or `R` record. */
void preaggregated_write(const struct profile *profile, FILE *out, unsigned threads);
#endif
