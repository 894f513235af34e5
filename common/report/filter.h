/* --function REGEX: picks functions by a POSIX extended expression. Zero picks every function. */
#ifndef REPORT_FILTER_H
#define REPORT_FILTER_H
#include "cli/options.h"

#include <regex.h>

struct filter {
  const char *pattern; /* NULL if the option was not given. */
  regex_t regex;
};

option_setter option_filter; /* struct filter */

/* True if the expression is found in the raw `name` or in its demangled form, or if the pattern is
 * exactly one of the two, so that a name can be pasted from a report. */
bool filter_accepts(const struct filter *filter, const char *name);
void filter_free(struct filter *filter);
#endif
