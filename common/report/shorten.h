/* Shortens names for tables and graphs. Widths are in characters, and labels are valid UTF-8. */
#ifndef REPORT_SHORTEN_H
#define REPORT_SHORTEN_H
#include "base/arena.h"
#include "base/text.h"

/* The columns that a text report keeps to. */
enum { REPORT_WIDTH = 120 };

size_t label_width(const char *label);
/* Adds `label`. If it is wider than `width`, "..." replaces its parameters, then its template
 * arguments from the inside out, its namespaces, and last its middle. */
void label_add_within(struct text *out, const char *label, size_t width);

struct short_name {
  const char *label, *raw; /* As demangled, and as in the profile. */
  const char *text;        /* The result. */
};

/* Shortens each label to `width`, so that no two functions read the same. Those that would get the
 * word in which they differ: "find(...) [Key const&]". `arena` owns the results. */
void labels_shorten(struct short_name *names, size_t count, size_t width, struct arena *arena);

/* The first few words in which two labels differ. One side may have none. */
void labels_add_difference(struct text *a_out, struct text *b_out, const char *a, const char *b);
#endif
