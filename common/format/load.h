/* Loads one profile of any format, told by its content. */
#ifndef FORMAT_LOAD_H
#define FORMAT_LOAD_H
#include "format/reader.h"

/* Loads `path` ("-" is standard input), which must outlive the profile. Adds whole messages to
 * `warnings`. On failure returns NULL, with "FILE:LINE: reason" in `err`. Threads may load
 * different files at once. A file without records gives a profile of FORMAT_EMPTY. */
struct profile *profile_load(const char *path, const struct reader_options *options,
                             string_list *warnings, struct error *err);
#endif
