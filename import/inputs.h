/* Reads many files of perf text on several threads. */
#ifndef IMPORT_INPUTS_H
#define IMPORT_INPUTS_H
#include "import/counts.h"
#include "import/settings.h"
#include "io/file_list.h"

/* As recording_read() for each file. `threads` is 0 for all usable cores. The warnings come in the
 * order of the list, and the error is that of the first bad one. */
bool inputs_read(const struct file_list *list, const struct import_settings *settings,
                 unsigned threads, struct counts *counts, string_list *warnings, struct error *err);
#endif
