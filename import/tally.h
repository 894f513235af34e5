/* The samples of some recordings, added up under the binary's ELF addresses.
 *
 * Only the end of the input shows whether its branch stacks or its plain addresses are wanted, so
 * each sample is counted both ways. Zero is an empty tally. */
#ifndef IMPORT_TALLY_H
#define IMPORT_TALLY_H
#include "import/branch_stack.h"
#include "import/processes.h"
#include "sum/record_sum.h"
#include "sum/trace_sum.h"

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

/* Where a sample's own address lies. */
struct spot {
  enum fate fate;
  uint64_t address; /* In the ELF file, if the sample is used. */
};

/* `process` is NULL if it has no load. */
static inline struct spot spot_at(const struct binary *binary, const struct task *process,
                                  uint64_t ip) {
  if (!process)
    return (struct spot){FATE_UNMAPPED};
  const struct load *load = task_load_at(process, binary, ip);
  if (!load)
    return (struct spot){ip >= KERNEL_START ? FATE_KERNEL : FATE_OUTSIDE};
  return (struct spot){FATE_USED, ip - load->base};
}

struct event_tally {
  const char *source; /* A file that has it. Not owned. */
  struct trace_sum samples;
};

struct tally {
  struct trace_sum stacks;          /* As `T` records, with TRACE_OUTSIDE for other code. */
  struct names event_names;         /* As perf spells them; empty if the layout has none. */
  ARRAY(struct event_tally) events; /* One for each name. */
  struct record_sum memory;
  uint64_t stack_fates[FATE_COUNT], plain_fates[FATE_COUNT], memory_fates[FATE_COUNT];
  /* A file with branch stacks, and one with samples in the binary but no stack. Not owned. */
  const char *stack_source, *plain_source;
};

/* The event's place in `events`, where it is new if need be. */
uint32_t tally_event(struct tally *tally, struct line name, const char *source);

/* Counts the stack of a sample of `process`, which has a load. */
void tally_stack(struct tally *tally, const struct binary *binary, const struct task *process,
                 const struct branch *branches, size_t count);
/* Counts the load of a sample of `process`, which may be NULL. */
void tally_memory(struct tally *tally, const struct binary *binary, const struct task *process,
                  const struct perf_sample *sample);

static inline void tally_plain(struct tally *tally, uint32_t event, struct spot spot) {
  tally->plain_fates[spot.fate]++;
  struct trace_key key = {{spot.address}, TRACE_SAMPLE};
  if (spot.fate == FATE_USED)
    trace_sum_slot(&tally->events.items[event].samples, &key)->count++;
}

/* Adds `from` to `into`, and frees `from`. */
void tally_join(struct tally *into, struct tally *from);
/* Leaves the tally empty and usable. */
void tally_free(struct tally *tally);
#endif
