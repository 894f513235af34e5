#include "check/survey.h"

#include "base/threads.h"
#include "check/inspect.h"

struct work {
  struct survey *survey;
  struct loader *loaders;
};

static void check_file(void *context, size_t position, unsigned thread) {
  const struct work *work = context;
  struct survey *survey = work->survey;
  struct report *report = &survey->reports[position];
  inspect_file(&work->loaders[thread], survey->options.release, report);
  if (survey->fleet)
    fleet_observe(survey->fleet, position, thread, &work->loaders[thread], report);
}

struct survey survey_run(const struct file_list *files, struct survey_options options) {
  size_t count = files->files.count;
  unsigned threads = threads_for(options.threads, count);
  struct survey survey = {options, allocate(count, sizeof(struct report)), count,
                          options.as_fleet ? fleet_new(count, threads) : NULL};
  for (size_t i = 0; i < count; i++)
    survey.reports[i].path = files->files.items[i].path;
  const struct reader_options reading = {0};
  struct work work = {&survey, loaders_new(threads, &reading)};
  threads_run(threads, count, check_file, &work);
  loaders_free(work.loaders, threads);
  if (survey.fleet)
    fleet_compare(survey.fleet);
  for (size_t i = 0; i < count; i++) {
    survey.errors += survey.reports[i].counts[SEVERITY_ERROR];
    survey.warnings += survey.reports[i].counts[SEVERITY_WARNING];
    survey.unreadable += survey.reports[i].trouble != NULL;
  }
  return survey;
}

bool survey_found(const struct survey *survey) {
  return survey->errors > 0 || (survey->options.strict && survey->warnings > 0) ||
         (survey->fleet && survey->fleet->outliers.count > 0);
}

release_set survey_releases(const struct survey *survey) {
  if (survey->options.release)
    return release_bit(survey->options.release);
  return survey->fleet ? 0 : EVERY_RELEASE;
}

void survey_free(struct survey *survey) {
  fleet_free(survey->fleet);
  for (size_t i = 0; i < survey->report_count; i++)
    report_free(&survey->reports[i]);
  free(survey->reports);
}
