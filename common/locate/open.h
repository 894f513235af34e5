/* Opens a profile of any format for a report: with functions, and with its call graph. */
#ifndef LOCATE_OPEN_H
#define LOCATE_OPEN_H
#include "model/profile.h"

/* Either may be NULL. */
struct open_options {
  const char *pass;   /* --pass: the stage of a log of function dumps. */
  const char *binary; /* --binary: gives pre-aggregated text its function names. */
};

/* As profile_load(), but the result is never of FORMAT_PREAGGREGATED. */
struct profile *profile_open(const char *path, struct open_options options, string_list *warnings,
                             struct error *err);
#endif
