#include "import/inputs.h"

#include "base/threads.h"
#include "import/recording.h"

#include <stdatomic.h>

struct outcome {
  string_list warnings;
  char *failure;
};

struct work {
  const struct listed_file *files;
  const struct import_settings *settings;
  struct counts *counts;    /* For each thread. */
  struct outcome *outcomes; /* For each file. */
  atomic_size_t bad_job;    /* One that failed; those after it need not be read. */
};

static void read_one(void *context, size_t job, unsigned thread) {
  struct work *work = context;
  struct outcome *outcome = &work->outcomes[job];
  struct error err;
  if (job > work->bad_job || recording_read(work->files[job].path, work->settings,
                                            &work->counts[thread], &outcome->warnings, &err))
    return;
  outcome->failure = copy_string(err.message);
  work->bad_job = job;
}

bool inputs_read(const struct file_list *list, const struct import_settings *settings,
                 unsigned threads, struct counts *counts, string_list *warnings,
                 struct error *err) {
  size_t count = list->files.count;
  threads = threads_for(threads, count);
  struct work work = {list->files.items, settings, allocate(threads, sizeof *work.counts),
                      allocate(count, sizeof *work.outcomes), SIZE_MAX};
  threads_run(threads, count, read_one, &work);
  for (unsigned i = 0; i < threads; i++)
    counts_join(counts, &work.counts[i]);
  bool ok = true;
  for (size_t i = 0; i < count; i++) {
    struct outcome *outcome = &work.outcomes[i];
    if (ok && outcome->failure)
      ok = error_set(err, "%s", outcome->failure);
    if (ok)
      strings_take(warnings, &outcome->warnings);
    strings_free(&outcome->warnings);
    free(outcome->failure);
  }
  free(work.counts);
  free(work.outcomes);
  return ok;
}
