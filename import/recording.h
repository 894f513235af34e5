/* Follows the lines of one recording, on one host, and counts its samples. */
#ifndef IMPORT_RECORDING_H
#define IMPORT_RECORDING_H
#include "import/call_chain.h"
#include "import/identity.h"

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

enum { MOST_EVENTS = 64 };

struct recorded_event {
  bool seen, wanted, memory;
  unsigned address_count; /* On `layout_line`, its first sample without a stack. */
  uint64_t layout_line;
};

/* The sample that was read last. */
struct current_sample {
  enum { SAMPLE_COUNTED, SAMPLE_AWAITS_FRAME, SAMPLE_OPEN } state;
  uint32_t id, event;
  struct spot spot;
  bool is_bare_stack; /* It had a branch stack, and neither an event nor an address. */
};

struct recording {
  const char *file;
  const struct import_settings *settings;
  struct tally tally;
  struct identity identity;
  struct processes processes;
  struct recorded_event events[MOST_EVENTS + 1]; /* In step with the tally's. */
  struct current_sample current;
  branch_stack stack;
  enum frame_style frame_style;
  uint64_t first_sample_line;
  uint64_t unnamed_line;           /* The first sample with neither an event nor a stack, or 0. */
  unsigned addresses_before_stack; /* The most that a line had. */
  bool mapped, names_events, drops_newest_branches;
};

struct recording *recording_new(const struct import_settings *settings, const char *file);
void recording_free(struct recording *recording);

/* Takes a line with content, untrimmed, from an input's buffer. */
bool recording_add_line(struct recording *recording, enum part part, struct line text,
                        uint64_t line, struct error *err);
/* False for a line of samples whose process is not yet known to have the binary. */
bool recording_can_place(const struct recording *recording, struct line text);
/* Checks that the recording, which ends at `line`, is of the binary, and adds it to `total`. */
bool recording_finish(struct recording *recording, uint64_t line, struct tally *total,
                      string_list *warnings, struct error *err);
#endif
