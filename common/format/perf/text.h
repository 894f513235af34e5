/* Turns the lines of one recording into the stream of records. */
#ifndef FORMAT_PERF_TEXT_H
#define FORMAT_PERF_TEXT_H
#include "base/names.h"
#include "base/text.h"
#include "format/perf/branch_stack.h"
#include "format/perf/line.h"

/* Where a line comes from. The first five are the sections of a PERFTEXT file, in an order in which
 * each needs only those before it. */
enum part {
  PART_BUILD_IDS,
  PART_MAPPINGS,
  PART_TASKS,
  PART_SAMPLES,
  PART_MEMORY,
  PART_PLAIN_TEXT, /* All kinds of line, in the order of their times. */
};

/* Zero, with the first two set, has read no line. */
struct perf_text {
  const struct perf_consumer *consumer;
  const char *file;
  struct names events;
  struct {
    uint64_t line; /* The event's first sample without a stack. */
    int address_count;
  } layouts[PERF_MOST_EVENTS];
  struct perf_sample sample; /* The last one. */
  bool open;                 /* It had no address, so a call chain and a stack may follow. */
  branch_stack stack;
  struct text frame; /* The line that the sample's location points into. */
  struct error problem;
  uint64_t unnamed_line;      /* The first sample with neither an event nor a stack, or 0. */
  int addresses_before_stack; /* The most that a line had. */
  bool has_stacks, has_heads;
};

/* Takes a line with content, untrimmed, from an input's buffer. */
bool perf_text_line(struct perf_text *reader, enum part part, struct line text, uint64_t line,
                    struct error *err);
/* The fast path. Consumes lines of `in` while they are "PID EVENT: IP" or "PID BRANCH...", like the
 * last sample, and takes their bytes from `*room`. May stop at a process that is not known. */
bool perf_text_alike(struct perf_text *reader, struct input *in, bool only_known, uint64_t *room,
                     struct error *err);
bool perf_text_end(struct perf_text *reader, uint64_t line, struct error *err);
void perf_text_free(struct perf_text *reader);
#endif
