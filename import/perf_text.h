/* Reads saved perf output: plain `perf script` text, or PERFTEXT, whose first line gives the length
 * of each section that follows:
 *
 *   PERFTEXT;BUILDIDS=33;MMAP=6e;MAIN=1f4;TASK=0;MEM=0;
 *
 * Nothing here prints, and threads may read separate files into separate tallies. */
#ifndef IMPORT_PERF_TEXT_H
#define IMPORT_PERF_TEXT_H
#include "import/settings.h"
#include "import/tally.h"

/* Adds the samples in `path` ("-" is standard input), which must outlive `tally`, and adds whole
 * messages to `warnings`. On failure `err` has "FILE:LINE: reason", and `tally` is fit only to be
 * freed. */
bool perf_text_read(const char *path, const struct import_settings *settings, struct tally *tally,
                    string_list *warnings, struct error *err);
#endif
