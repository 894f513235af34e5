/* Checks many files at once, and sums up the result. */
#ifndef CHECK_SUMMARY_H
#define CHECK_SUMMARY_H
#include "check/compare/fleet.h"
#include "io/file_list.h"

struct summary_options {
  unsigned release; /* The one asked about, or 0. */
  unsigned threads;
  bool as_fleet, strict;
  const struct binary *binary; /* Or NULL. */
  double max_stale;
};

struct summary {
  struct summary_options options;
  struct report *reports; /* In the order of the files. */
  size_t report_count;
  struct fleet *fleet; /* Or NULL. */
  size_t errors, warnings, unreadable;
};

/* `files` outlives the summary. */
struct summary summary_run(const struct file_list *files, struct summary_options options);
/* True if there is something to exit with 1 for. */
bool summary_has_findings(const struct summary *summary);
/* The releases whose verdicts are reported. */
release_set summary_releases(const struct summary *summary);
void summary_free(struct summary *summary);
#endif
