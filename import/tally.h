/* The samples of some recordings, added up under the binary's ELF addresses.
 *
 * Only the end of the input shows whether its branch stacks or its plain addresses are wanted, so
 * each sample is counted both ways. Zero is an empty tally. */
#ifndef IMPORT_TALLY_H
#define IMPORT_TALLY_H
#include "import/branch_stack.h"
#include "import/processes.h"
#include "model/record_sum.h"
#include "model/trace_sum.h"

/* What became of a sample. */
enum fate {
  FATE_USED,
  FATE_OTHER_EVENT,
  FATE_UNMAPPED,
  FATE_KERNEL,
  FATE_OUTSIDE,
  FATE_NO_STACK,
  FATE_NO_ADDRESS,
  FATE_NO_FUNCTION,
  FATE_NO_DATA_SYMBOL,
  FATE_NO_ROOM,
  FATE_COUNT,
};

struct event_tally {
  char *name;         /* As perf spells it; empty if the layout has none. */
  const char *source; /* A file that has it. Not owned. */
  struct trace_sum samples;
};

struct tally {
  struct trace_sum stacks; /* As `T` records, with TRACE_OUTSIDE for other code. */
  ARRAY(struct event_tally) events;
  struct record_sum memory;
  uint64_t stack_fates[FATE_COUNT], plain_fates[FATE_COUNT], memory_fates[FATE_COUNT];
  /* A file with branch stacks, and one with samples in the binary but no stack. Not owned. */
  const char *stack_source, *plain_source;
};

/* The event's place in `events`, where it is new if need be. */
size_t tally_event(struct tally *tally, struct line name, const char *source);

/* Each counts one sample of `process`, which has a load. */
void tally_stack(struct tally *tally, const struct binary *binary, const struct task *process,
                 const struct branch *branches, size_t count);
void tally_plain(struct tally *tally, const struct binary *binary, const struct task *process,
                 size_t event, const struct perf_sample *sample);
void tally_memory(struct tally *tally, const struct binary *binary, const struct task *process,
                  const struct perf_sample *sample);
/* Counts a sample that is of no use either way. */
void tally_drop(struct tally *tally, enum fate fate);

/* Adds `from` to `into`, and frees `from`. */
void tally_join(struct tally *into, struct tally *from);
/* Leaves the tally empty and usable. */
void tally_free(struct tally *tally);
#endif
