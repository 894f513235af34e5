#include "report/filter.h"

#include "report/demangle.h"

bool option_filter(const struct option *option, const char *value, struct error *err) {
  struct filter *filter = option->target;
  if (filter->pattern)
    return error_set(err, "given twice; join the expressions with '|'");
  int fault = regcomp(&filter->regex, value, REG_EXTENDED | REG_NOSUB);
  if (fault) {
    char reason[128];
    regerror(fault, &filter->regex, reason, sizeof reason);
    return error_set(err, "'%s' is not a regular expression: %s", value, reason);
  }
  filter->pattern = value;
  return true;
}

static bool matches(const struct filter *filter, const char *name) {
  return strcmp(filter->pattern, name) == 0 || regexec(&filter->regex, name, 0, NULL, 0) == 0;
}

bool filter_accepts(const struct filter *filter, const char *name) {
  if (!filter->pattern || matches(filter, name))
    return true;
  struct text demangled = {0};
  demangle_add(&demangled, name, NAME_FULL);
  const char *full = text_string(&demangled);
  bool found = strcmp(full, name) != 0 && matches(filter, full);
  text_free(&demangled);
  return found;
}

void filter_free(struct filter *filter) {
  if (filter->pattern)
    regfree(&filter->regex);
  filter->pattern = NULL;
}
