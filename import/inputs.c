#include "import/inputs.h"

#include "import/recording.h"
#include "io/each_file.h"

struct work {
  const struct listed_file *files;
  const struct import_settings *settings;
  struct counts *counts; /* For each thread. */
};

static bool read_one(void *context, size_t position, unsigned thread, string_list *warnings,
                     struct error *err) {
  struct work *work = context;
  return recording_read(work->files[position].path, work->settings, &work->counts[thread], warnings,
                        err);
}

bool inputs_read(const struct file_list *list, const struct import_settings *settings,
                 unsigned threads, struct counts *counts, string_list *warnings,
                 struct error *err) {
  size_t count = list->files.count;
  threads = threads_for(threads, count);
  struct work work = {list->files.items, settings, allocate(threads, sizeof *work.counts)};
  bool ok = each_file(count, threads, read_one, &work, warnings, err);
  for (unsigned i = 0; i < threads; i++)
    counts_join(counts, &work.counts[i]);
  free(work.counts);
  return ok;
}
