/* A review in words, once for all formats: a verdict, a few notes and some short lists. */
#ifndef DIFF_SUMMARY_H
#define DIFF_SUMMARY_H
#include "diff/print/lists.h"

struct summary {
  struct wording words;
  const char *verdict; /* "Same code, different workload." */
  const char *overlap; /* "Overlap: functions 12.0%, edges 8.1%."; empty without counts. */
  string_list notes;
  struct list lists[TOPICS]; /* Those without rows are not shown. */
};

/* The review must outlive the summary. */
void summary_make(struct summary *summary, const struct review *review);
void summary_free(struct summary *summary);
#endif
