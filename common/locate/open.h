/* Opens a profile of any format for a report: with functions, and with its call graph. */
#ifndef LOCATE_OPEN_H
#define LOCATE_OPEN_H
#include "binary/binary.h"

/* Any may be zero. */
struct open_options {
  const char *pass; /* --pass: the stage of a log of function dumps. */
  const struct binary
      *binary;      /* From binary_open_code(): gives pre-aggregated text its function names. */
  bool *symbolized; /* Set to whether that was needed. */
  unsigned threads; /* How many may read the file; 0 is one. */
};

/* As profile_load(), but the result is never of FORMAT_PREAGGREGATED. */
struct profile *profile_open(const char *path, struct open_options options, string_list *warnings,
                             struct error *err);
#endif
