/* The lines of `perf script` and `perf buildid-list`. Errors hold the reason only.
 *
 *   [COMM] ID[/TID] [[CPU]] [TIME:] [PERIOD] [EVENT:] [[DATA] IP [SYMBOL] [(FILE)]] [BRANCH...]
 *   [COMM] ID[/TID] [[CPU]] [TIME:] PERF_RECORD_...
 *   BUILD-ID PATH
 *   <TAB>ADDRESS [SYMBOL] [(FILE)]     a frame of the call chain of the sample before
 *
 * COMM may hold spaces and digits, so it is told from the ID only by a TIME after them. Results
 * point into the line, which must have an input's padding after it. */
#ifndef IMPORT_PERF_LINE_H
#define IMPORT_PERF_LINE_H
#include "base/names.h"
#include "io/words.h"

#define PERF_NO_TIME UINT64_MAX

struct perf_head {
  enum { PERF_SAMPLE, PERF_RECORD, PERF_BUILD_ID } kind;
  uint32_t id;       /* Of a process; in perf's default layout, of a thread. */
  uint64_t time;     /* In nanoseconds. */
  struct line event; /* With its colon; empty if the layout has none. */
  struct line rest;
};

struct perf_sample {
  unsigned address_count; /* 1 with `ip`, 2 with `data` too. */
  uint64_t ip, data;
  struct line file;  /* That holds `ip`; empty unless the layout gives its path. */
  struct line stack; /* For branch_stack_parse(); may be empty. */
};

struct perf_frame {
  uint64_t address;
  uint64_t symbol_offset; /* UINT64_MAX unless the layout gives it. */
  struct line file;       /* Empty unless the layout gives it. */
};

struct perf_mapping {
  uint64_t start, length, offset;
  bool executable;
  struct line build_id, path; /* The build-id may be empty. */
};

struct perf_record {
  enum { RECORD_OTHER, RECORD_MAPPING, RECORD_FORK, RECORD_EXEC, RECORD_THREAD_NAME } kind;
  uint32_t process, thread, parent;
  struct perf_mapping mapping;
};

/* Each of the last two goes on from the head's `rest`. */
bool perf_parse_head(struct line line, struct perf_head *head, struct error *err);
bool perf_parse_sample(struct line rest, struct perf_sample *sample, struct error *err);
bool perf_parse_record(struct line rest, struct perf_record *record, struct error *err);

/* True for the lines that follow a sample recorded with -g: the frames of its call chain, and then
 * its branch stack. Takes the line untrimmed. */
bool perf_continues_sample(struct line line);
bool perf_starts_with_branch(struct line line);
bool perf_parse_frame(struct line line, struct perf_frame *frame, struct error *err);

/* False for memory that no file backs. Programs copy their own code onto huge pages, which then
 * stand where the binary stood. */
bool perf_is_ordinary_file(struct line path);
/* True for the events whose samples tell which data an instruction loaded. */
bool perf_is_memory_event(struct line event);

/* For the fast path, these take only what is spaced as perf does. Each returns the text after what
 * it has read, or NULL. */

/* The "PID " that starts a line. */
static inline const char *perf_take_short_id(const char *at, uint32_t *id) {
  scan_vector bytes = scan_load(at);
  unsigned blanks = scan_run(SCAN_BITS(bytes == ' '));
  unsigned digits = scan_run(scan_digit_bits(bytes) >> blanks);
  if (digits == 0 || digits > 8 || at[blanks + digits] != ' ')
    return NULL;
  *id = (uint32_t)scan_short_decimal(at + blanks, digits);
  return at + blanks + digits + 1;
}

/* "EVENT: IP" for this `event`, and the newline. */
static inline const char *perf_take_short_sample(const char *at, struct name event, uint64_t *ip) {
  at += scan_run(SCAN_BITS(scan_load(at) == ' '));
  if (!scan_equal(at, event.text, event.length) || at[event.length] != ' ')
    return NULL;
  at += event.length + 1;
  at += scan_run(SCAN_BITS(scan_load(at) == ' '));
  unsigned digits = scan_run(scan_hex_bits(scan_load(at)));
  if (digits == 0 || at[digits] != '\n')
    return NULL;
  *ip = scan_hex(at, digits);
  return at + digits + 1;
}
#endif
