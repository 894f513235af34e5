/* Follows the stream of records of one file, and counts the samples that lie in the binary. */
#ifndef IMPORT_RECORDING_H
#define IMPORT_RECORDING_H
#include "base/text.h"
#include "import/counts.h"
#include "import/settings.h"

/* Adds the samples in `path`, which must outlive `total`, and adds whole messages to `warnings`. On
 * failure `total` is fit only to be freed. Threads may read separate files into separate counts. */
bool recording_read(const char *path, const struct import_settings *settings, struct counts *total,
                    string_list *warnings, struct error *err);
#endif
