#include "io/each_file.h"

#include <pthread.h>
#include <stdatomic.h>

struct run {
  file_job *job;
  void *context;
  string_list *warnings; /* For each file. */
  struct error *err;
  atomic_size_t first_failure;
  pthread_mutex_t lock;
};

static void run_job(void *context, size_t position, unsigned thread) {
  struct run *run = context;
  struct error err;
  if (position > run->first_failure ||
      run->job(run->context, position, thread, &run->warnings[position], &err))
    return;
  pthread_mutex_lock(&run->lock);
  if (position < run->first_failure) {
    run->first_failure = position;
    *run->err = err;
  }
  pthread_mutex_unlock(&run->lock);
}

bool each_file(size_t count, unsigned threads, file_job *job, void *context, string_list *warnings,
               struct error *err) {
  struct run run = {job, context, allocate(count, sizeof(string_list)),
                    err, count,   PTHREAD_MUTEX_INITIALIZER};
  threads_run(threads, count, run_job, &run);
  for (size_t i = 0; i < count; i++) {
    if (i <= run.first_failure)
      strings_take(warnings, &run.warnings[i]);
    strings_free(&run.warnings[i]);
  }
  free(run.warnings);
  return run.first_failure == count;
}
