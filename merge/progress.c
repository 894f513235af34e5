#include "merge/progress.h"

#include "cli/program.h"

#include <time.h>

static const double interval = 0.1;

struct progress progress_start(size_t total) {
  return (struct progress){.enabled = program_on_terminal(stderr), .total = total};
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
  fprintf(stderr, "\rmerging: %zu of %zu files", progress->done, progress->total);
}

void progress_end(struct progress *progress) {
  if (progress->shown)
    fputs("\r\033[K", stderr);
}
