/* The counts of the old build, laid over a body. */
#ifndef MERGE_CARRY_OLD_COUNTS_H
#define MERGE_CARRY_OLD_COUNTS_H
#include "locate/counts.h"
#include "match/code/body.h"
#include "match/code/functions.h"

/* One build's profile, which is fdata under its binary's own names, and the way to the target. */
struct source {
  struct locator locator;
  uint32_t *profiled; /* By function of the binary: the profile's, or NO_FUNCTION. */
  struct binary_matching matching;
};

/* A spliced callee has the share of its counts that this call caused. */
struct part_counts {
  const struct function_counts *counts; /* NULL if it never ran. */
  uint64_t calls, all_calls;
};

/* Counts are in steps that suit the flow: fine enough for a share of a small count, and coarse
 * enough for the largest. */
struct old_counts {
  struct part_counts *parts;
  int64_t *nodes;
  struct link_count {
    int64_t count, mispredictions;
  } * links;
  uint64_t steps, per; /* A count of `per` makes so many steps. */
  bool samples;
  struct located_function *located;
};

struct old_counts old_counts_read(const struct source *source, const struct body *body);
void old_counts_free(struct old_counts *counts);

/* The calls that one instruction made: a run of `counts->calls`, of `*length` items. */
const struct call_count *calls_at(const struct function_counts *counts, uint32_t instruction,
                                  size_t *length);
#endif
