/* Follows the stream of records of each file, and counts the samples that lie in each binary. */
#ifndef IMPORT_RECORDING_H
#define IMPORT_RECORDING_H
#include "import/counts.h"
#include "import/settings.h"
#include "io/file_list.h"

/* `settings` and `counts` have an item for each binary. The warnings come in the order of the list,
 * which must outlive `counts`, and the error is that of the first bad file. */
bool recordings_read(const struct file_list *list, const struct import_settings *settings,
                     size_t binary_count, struct counts *counts, string_list *warnings,
                     struct error *err);
#endif
