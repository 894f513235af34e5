/* One line on a terminal that says how far a long merge has come. */
#ifndef MERGE_PROGRESS_H
#define MERGE_PROGRESS_H
#include <stdbool.h>
#include <stddef.h>

struct progress {
  const char *action, *things;
  bool enabled, shown;
  size_t done, total;
  double next_time;
};

/* It stays silent unless standard error is a terminal. */
struct progress progress_start(const char *action, size_t total, const char *things);
/* Counts one more. One thread at a time. */
void progress_step(struct progress *progress);
/* Wipes the line. */
void progress_end(struct progress *progress);
#endif
