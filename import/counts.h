/* The samples of some recordings, added up under the binary's ELF addresses.
 *
 * Only the end of the input shows whether its samples have branch stacks, so what became
 * of each sample is counted for both cases. Zero has no samples. */
#ifndef IMPORT_COUNTS_H
#define IMPORT_COUNTS_H
#include "import/processes.h"
#include "sum/record_sum.h"
#include "sum/trace_sum.h"

/* Whether a sample was used, or why it was dropped. */
enum sample_use {
  SAMPLE_USED,
  DROPPED_OTHER_EVENT,
  DROPPED_OTHER_PROCESS,
  DROPPED_UNMAPPED,
  DROPPED_KERNEL,
  DROPPED_OUTSIDE,
  DROPPED_NO_STACK,
  DROPPED_NO_ADDRESS,
  DROPPED_NO_FUNCTION,
  DROPPED_NO_DATA_SYMBOL,
  DROPPED_REWRITTEN,
  DROPPED_NO_ROOM,
  SAMPLE_USES,
};

/* Where a sample's own address lies. */
struct sample_address {
  enum sample_use use;
  uint64_t address; /* In the ELF file, if the sample is used. */
};

/* `process` is NULL if it has no image of the binary. */
static inline struct sample_address sample_address_of(const struct binary *binary,
                                                      const struct task *process, uint64_t ip) {
  if (!process)
    return (struct sample_address){DROPPED_UNMAPPED};
  const struct image *image = task_image_at(process, binary, ip);
  if (!image)
    return (struct sample_address){ip >= PERF_KERNEL_START && !is_kernel(binary) ? DROPPED_KERNEL
                                                                                 : DROPPED_OUTSIDE};
  return (struct sample_address){SAMPLE_USED, ip - image->base};
}

struct event_samples {
  const char *source; /* A file that has the event. Not owned. */
  struct trace_sum samples;
};

struct counts {
  struct trace_sum stacks;            /* As `T` records, with TRACE_OUTSIDE for other code. */
  struct names event_names;           /* As perf spells them; empty if the layout has none. */
  ARRAY(struct event_samples) events; /* One for each name. */
  struct record_sum memory;
  uint64_t stack_uses[SAMPLE_USES], plain_uses[SAMPLE_USES], memory_uses[SAMPLE_USES];
  /* A file with branch stacks, and one with samples in the binary but no stack. Not owned. */
  const char *stack_source, *plain_source;
  const char
      *preaggregated_source;   /* Such a file, whose records are among the stacks or samples. */
  const char *unproven_source; /* A file in which no build-id vouches for the binary. */
  bool has_unproven_data;      /* Some such file is a perf.data. */
  ARRAY(bool) pids_seen;       /* For each --pid. */
  uint64_t preaggregated_records, lost_records, decoder_errors;
};

/* True for the events whose samples tell which data an instruction loaded. */
static inline bool event_samples_memory(const char *event) {
  return strstr(event, "mem-loads") != NULL;
}

/* The event's place in `events`, where it is new if need be. */
uint32_t counts_event(struct counts *counts, const char *name, const char *source);
/* Adds the stack of a sample of `process`, which has an image. It leaves out the `skipped` newest
 * branches, and for a program all that touch the kernel. */
void counts_add_stack(struct counts *counts, const struct binary *binary,
                      const struct task *process, const struct perf_sample *sample, size_t skipped);
/* Adds the data address of a sample of `process`, which may be NULL. */
void counts_add_memory(struct counts *counts, const struct binary *binary,
                       const struct task *process, const struct perf_sample *sample);

/* Adds the records of pre-aggregated text. */
void counts_add_traces(struct counts *counts, const struct binary *binary,
                       const struct profile *profile);

/* Adds `from` to `into`, and frees `from`. */
void counts_join(struct counts *into, struct counts *from);
/* Leaves the counts empty and usable. */
void counts_free(struct counts *counts);

static inline bool branch_touches_kernel(const struct perf_branch *branch) {
  return MAX(branch->from, branch->to) >= PERF_KERNEL_START;
}
#endif
