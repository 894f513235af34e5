/* The lines of `perf script` and `perf buildid-list`. Errors hold the reason only.
 *
 *   [NAME] ID[/TID] [[CPU]] [TIME:] [PERIOD] [EVENT:] [[DATA] IP [SYMBOL] [(FILE)]] [BRANCH...]
 *   [NAME] ID[/TID] [[CPU]] [TIME:] PERF_RECORD_...
 *   [BUILD-ID] PATH
 *   <TAB>ADDRESS [SYMBOL] [(FILE)]     a frame of the call chain of the sample before
 *
 * A thread's NAME may hold blanks and digits, so it is told from the ID only by a TIME or an EVENT
 * after them. Results point into the line, which must have an input's padding after it. */
#ifndef FORMAT_PERF_LINE_H
#define FORMAT_PERF_LINE_H
#include "format/perf/stream.h"

struct perf_head {
  bool is_record; /* Otherwise it starts a sample. */
  uint32_t id;
  uint64_t time;     /* In nanoseconds. */
  struct line event; /* With its colon; empty if the layout has none. */
  struct line rest;
};

/* These three take the line untrimmed. The first is false for blank lines and comments. */
bool perf_has_content(struct line line);
/* True for the lines that follow a sample recorded with -g: its frames, then its branch stack. */
bool perf_continues_sample(struct line line);
/* `in_list` says that no other kind of line is expected. */
bool perf_parse_build_id(struct line line, bool in_list, struct perf_record *record);

bool perf_parse_head(struct line line, struct perf_head *head);
/* These two go on from the head's `rest`. `*stack` is for branch_stack_parse(), and may be empty.
 */
bool perf_parse_sample(struct line rest, struct perf_sample *sample, struct line *stack,
                       struct error *err);
bool perf_parse_record(struct line rest, struct perf_record *record, struct error *err);

bool perf_starts_with_branch(struct line line);
bool perf_parse_frame(struct line line, uint64_t *address, struct perf_location *location);
#endif
