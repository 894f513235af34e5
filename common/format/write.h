/* Writes a profile in its own format, as llvm-bolt reads it. */
#ifndef FORMAT_WRITE_H
#define FORMAT_WRITE_H
#include "io/output.h"
#include "model/profile.h"

/* Zero is the default of each. */
struct write_options {
  unsigned threads;            /* 0 for all usable cores. */
  const struct stat *expected; /* For a file that was an input: see output_expect(). */
};

/* Writes fdata, YAML or pre-aggregated text to `path`, as io/output.h describes. */
bool profile_write(const struct profile *profile, const char *path, struct write_options options,
                   struct error *err);
#endif
