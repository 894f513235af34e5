/* Writes a profile in its own format, as llvm-bolt reads it. */
#ifndef FORMAT_WRITE_H
#define FORMAT_WRITE_H
#include "model/profile.h"

/* Writes fdata, YAML or pre-aggregated text to `path`, as io/output.h describes. */
bool profile_write(const struct profile *profile, const char *path, struct error *err);
#endif
