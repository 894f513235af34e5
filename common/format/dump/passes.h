/* The passes of a log, and the choice among them.
 *
 * A pass is named by the end of its dumps' titles, without "after". One that runs again has "#2",
 * "#3" and so on. Letter case does not count, nor do spaces against hyphens. */
#ifndef FORMAT_DUMP_PASSES_H
#define FORMAT_DUMP_PASSES_H
#include "base/names.h"
#include "base/text.h"
#include "io/input.h"

/* Zero has no passes. */
struct dump_passes {
  struct names names; /* In order of appearance. */
  struct names titles, functions;
  struct dump_repeats *repeats; /* A map: how often each function had each title. */
};

/* Notes a dump, and returns the number of its pass in `names`. */
uint32_t dump_passes_add(struct dump_passes *passes, struct line function, struct line title);
/* Of all passes, the first with the highest rank is read. The rank is 0 unless the pass is the
 * `wanted` one, or that is NULL. */
unsigned dump_pass_rank(const char *pass, const char *wanted);
/* Adds the names, between commas. */
void dump_passes_list(const struct dump_passes *passes, struct text *out);
/* Leaves it empty and usable. */
void dump_passes_free(struct dump_passes *passes);
#endif
