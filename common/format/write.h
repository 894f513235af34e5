/* Writes a profile in its own format, as llvm-bolt reads it. */
#ifndef FORMAT_WRITE_H
#define FORMAT_WRITE_H
#include "io/output.h"
#include "model/profile.h"

/* Writes fdata, YAML or pre-aggregated text to `path`, as io/output.h describes. */
bool profile_write(const struct profile *profile, const char *path, struct error *err);
/* The same for a file that was an input: see output_expect(). `expected` may be NULL. */
bool profile_replace(const struct profile *profile, const char *path, const struct stat *expected,
                     struct error *err);
#endif
