/* The lines of `perf script` and `perf buildid-list`. Errors hold the reason only.
 *
 *   [COMM] ID[/TID] [[CPU]] [TIME:] [PERIOD] [EVENT:] [[DATA] IP [SYMBOL] [(FILE)]] [BRANCH...]
 *   [COMM] ID[/TID] [[CPU]] [TIME:] PERF_RECORD_...
 *   BUILD-ID PATH
 *
 * COMM may hold spaces and digits, so it is told from the ID only by a TIME after them. Results
 * point into the line, which must have an input's padding after it. */
#ifndef IMPORT_PERF_LINE_H
#define IMPORT_PERF_LINE_H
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

/* True for a line of the call chain that follows a sample recorded with -g. Takes it untrimmed. */
bool perf_is_frame(struct line line);
/* True for the events whose samples tell which data an instruction loaded. */
bool perf_is_memory_event(struct line event);
#endif
