/* The names of one profile's functions as reports print them, each made once and on demand.
 * Start with `struct labels labels = {profile, style}`. One thread uses it at a time. */
#ifndef REPORT_LABELS_H
#define REPORT_LABELS_H
#include "model/profile.h"
#include "report/demangle.h"
#include "report/shorten.h"

struct labels {
  const struct profile *profile;
  enum name_style style;
  const char **made;
  struct arena arena;
};

/* Demangled and fit for a terminal; valid until labels_free(). NO_FUNCTION is "[unknown]". */
const char *labels_get(struct labels *labels, uint32_t function);
/* The function's names, for labels_shorten(). */
struct short_name labels_short_name(struct labels *labels, uint32_t function);
void labels_free(struct labels *labels);
#endif
