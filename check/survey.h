/* Checks many files at once, and sums up the result. */
#ifndef CHECK_SURVEY_H
#define CHECK_SURVEY_H
#include "check/fleet.h"
#include "io/file_list.h"

struct survey_options {
  unsigned release; /* The one asked about, or 0. */
  unsigned threads;
  bool as_fleet, strict;
};

struct survey {
  struct survey_options options;
  struct report *reports; /* In the order of the files. */
  size_t report_count;
  struct fleet *fleet; /* Or NULL. */
  size_t errors, warnings, unreadable;
};

/* `files` outlives the survey. */
struct survey survey_run(const struct file_list *files, struct survey_options options);
/* True if there is something to exit with 1 for. */
bool survey_found(const struct survey *survey);
/* The releases whose verdicts are reported. */
release_set survey_releases(const struct survey *survey);
void survey_free(struct survey *survey);
#endif
