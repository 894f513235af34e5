#include "check/summary.h"

#include "base/threads.h"
#include "check/lint/binary.h"
#include "check/lint/lint.h"

/* Stale functions that are kept for the reports: of all files, and at least of each. */
enum { MOST_LISTED = 200000, LEAST_LISTED = 20 };

struct work {
  struct summary *summary;
  struct loader *loaders;
  struct binary_check on_binary;
};

static void check_file(void *context, size_t position, unsigned thread) {
  const struct work *work = context;
  struct summary *summary = work->summary;
  struct report *report = &summary->reports[position];
  lint_file(&work->loaders[thread], summary->options.release, report);
  if (work->on_binary.binary && !report->is_refused &&
      work->loaders[thread].header.format != FORMAT_EMPTY && report->format != FORMAT_DUMP)
    lint_on_binary(&work->on_binary, &work->loaders[thread].file, report);
  if (summary->fleet)
    fleet_observe(summary->fleet, position, thread, &work->loaders[thread], report);
}

struct summary summary_run(const struct file_list *files, struct summary_options options) {
  size_t count = files->files.count;
  unsigned threads = threads_for(options.threads, count);
  struct summary summary = {options, allocate(count, sizeof(struct report)), count,
                            options.as_fleet ? fleet_new(count, threads) : NULL};
  for (size_t i = 0; i < count; i++)
    summary.reports[i] =
        (struct report){files->files.items[i].path, files->files.items[i].size == SIZE_UNKNOWN};
  const struct reader_options reading = {0};
  struct work work = {&summary,
                      loaders_new(threads, &reading),
                      {options.binary, options.max_stale,
                       threads_for(options.threads, SIZE_MAX) / threads,
                       MAX(MOST_LISTED / MAX(count, 1), LEAST_LISTED)}};
  threads_run(threads, count, check_file, &work);
  if (summary.fleet)
    fleet_compare(summary.fleet, work.loaders);
  loaders_free(work.loaders, threads);
  for (size_t i = 0; i < count; i++) {
    summary.errors += summary.reports[i].counts[SEVERITY_ERROR];
    summary.warnings += summary.reports[i].counts[SEVERITY_WARNING];
    summary.unreadable += summary.reports[i].unreadable != NULL;
  }
  return summary;
}

bool summary_has_findings(const struct summary *summary) {
  return summary->errors > 0 || (summary->options.strict && summary->warnings > 0) ||
         (summary->fleet && summary->fleet->outliers.count > 0);
}

release_set summary_releases(const struct summary *summary) {
  if (summary->options.release)
    return release_bit(summary->options.release);
  return summary->fleet ? 0 : EVERY_RELEASE;
}

void summary_free(struct summary *summary) {
  fleet_free(summary->fleet);
  for (size_t i = 0; i < summary->report_count; i++)
    report_free(&summary->reports[i]);
  free(summary->reports);
}
