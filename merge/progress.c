#include "merge/progress.h"

#include "cli/program.h"

#include <time.h>

static const double interval = 0.1;

struct progress progress_start(const char *action, size_t total, const char *things) {
  return (struct progress){action, things, .enabled = program_on_terminal(stderr), .total = total};
}

void progress_step(struct progress *progress) {
  progress->done++;
  struct timespec now;
  if (!progress->enabled || clock_gettime(CLOCK_MONOTONIC, &now) != 0)
    return;
  double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
  if (seconds < progress->next_time)
    return;
  progress->next_time = seconds + interval;
  progress->shown = true;
  fprintf(stderr, "\r%s: %zu of %zu %s", progress->action, progress->done, progress->total,
          progress->things);
}

void progress_end(struct progress *progress) {
  if (progress->shown)
    fputs("\r\033[K", stderr);
}
