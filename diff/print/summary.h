/* A review in words, once for all formats: a verdict, a few notes and some short lists. */
#ifndef DIFF_SUMMARY_H
#define DIFF_SUMMARY_H
#include "diff/print/lists.h"

struct summary {
  struct wording words;
  const char *verdict; /* "Same code, different workload." */
  /* These two are empty without counts. */
  const char *advice;  /* "Refresh the old profile: it serves 41.0% of the new weight." */
  const char *figures; /* "Coverage: 69.0% of the new weight. Overlap: functions 12.0%." */
  string_list notes;
  struct list lists[TOPICS]; /* Those without rows are not shown. */
};

/* The review must outlive the summary. */
void summary_make(struct summary *summary, const struct review *review);
void summary_free(struct summary *summary);
#endif
