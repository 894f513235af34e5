/* A function of a profile, laid over its binary, in the form that a function dump has: with all of
 * its blocks and a listing. Reports can then treat the two alike. */
#ifndef REPORT_LOCATED_H
#define REPORT_LOCATED_H
#include "model/listing.h"
#include "report/annotated.h"
#include "report/labels.h"
#include "report/source_text.h"

/* What locating needs of one profile. */
struct located_context {
  const struct locator *locator; /* NULL without a binary. */
  struct source_lines *lines;
  struct labels *labels;
  struct source_text *texts; /* With it, each source line's text follows its "FILE:LINE". */
};

struct located_function {
  struct function function; /* A block's id is its index in the binary's graph. */
  struct arena arena;
};

/* For the profile's function with this index. Null if there is no binary, or the counts do not fit
 * it. Either way, release `located` with arena_free(). */
const struct function *located_function(struct located_function *located,
                                        const struct located_context *context, uint32_t function);
#endif
