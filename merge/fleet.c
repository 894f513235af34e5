#include "merge/fleet.h"

#include "base/threads.h"
#include "compare/build_check.h"
#include "format/fdata.h"
#include "format/loader.h"
#include "merge/onto.h"
#include "merge/progress.h"

#include <pthread.h>
#include <stdatomic.h>

enum { NORMAL_TOTAL = 1000000000 };

struct fleet {
  const struct listed_file *files;
  const struct fleet_options *options;
  struct loader *loaders;
  struct build_checker *checkers;
  atomic_size_t first_failure; /* The file that `err` is about; SIZE_MAX while all is well. */

  /* Files are read at once, but admitted in turn until the reference has been chosen. */
  pthread_mutex_t lock;
  pthread_cond_t turn_passed;
  bool takes_turns;
  size_t turn;
  struct header header;
  struct builds builds; /* For --onto, which admits and adds every file in turn. */
  bool has_content;
  struct build_reference reference;
  const char *reference_name;
  struct progress progress;
  size_t skipped;
  string_list *messages;
  struct error *err;
};

/* The first good file is the largest. A stream's size is unknown, so a poor one is passed over. */
static void choose_reference(struct fleet *fleet, const struct listed_file *file,
                             const struct loader *loader) {
  const struct header *header = &loader->header;
  bool checked =
      header->format == FORMAT_FDATA && !header->samples && !fleet->options->allow_mixed_builds;
  if (checked) {
    build_reference_take(&fleet->reference, fdata_reader_records(loader_reader(loader)));
    fleet->reference_name = header->source;
  }
  fleet->takes_turns =
      checked && file->size == SIZE_UNKNOWN && !build_reference_is_useful(&fleet->reference);
}

/* Under the lock: lets a good file's header and warnings count. */
static bool admit(struct fleet *fleet, const struct listed_file *file, const struct loader *loader,
                  struct weight weight, struct error *err) {
  const struct header *header = &loader->header;
  if (header->format == FORMAT_EMPTY)
    return true;
  fleet->has_content = true;
  loader_warn(loader, fleet->messages);
  if (fleet->options->onto)
    return builds_add(&fleet->builds, loader, weight, err);
  if (!header_agrees(&fleet->header, header, err))
    return false;
  header_add(&fleet->header, header);
  if (fleet->takes_turns)
    choose_reference(fleet, file, loader);
  return true;
}

static bool check_build(struct fleet *fleet, unsigned thread, struct error *err) {
  const struct loader *loader = &fleet->loaders[thread];
  if (loader->header.format != FORMAT_FDATA)
    return true;
  struct build_evidence evidence = build_check(&fleet->checkers[thread], &fleet->reference,
                                               fdata_reader_records(loader_reader(loader)));
  return !builds_differ(evidence) ||
         error_set(err,
                   "%s and %s appear to be from different builds: %u of %u hot functions "
                   "branch from other offsets, and BOLT would discard their counts; merge each "
                   "build apart, convert to YAML and use --onto, or pass --allow-mixed-builds",
                   fleet->reference_name, loader->header.source, evidence.disagreeing,
                   evidence.compared);
}

static struct weight weight_of(const struct fleet *fleet, const struct listed_file *file,
                               const struct loader *loader) {
  uint64_t total = fleet->options->normalize ? loader_weigh(loader) : 0;
  return total ? weight_scale(file->weight, NORMAL_TOTAL, total) : file->weight;
}

/* Under the lock. Of several failures the first in order is reported, as one thread would. */
static void fail(struct fleet *fleet, size_t index, const struct error *err) {
  if (index < fleet->first_failure) {
    fleet->first_failure = index;
    *fleet->err = *err;
  }
}

static bool read_file(struct loader *loader, const char *path, struct error *err) {
  if (!loader_read(loader, path, err))
    return false;
  return loader->format != FORMAT_DUMP ||
         error_at(err, input_name(path), 0, "this is a log of function dumps, which do not merge");
}

static void merge_file(void *context, size_t index, unsigned thread) {
  struct fleet *fleet = context;
  const struct listed_file *file = &fleet->files[index];
  struct loader *loader = &fleet->loaders[thread];
  struct error err;
  if (index > fleet->first_failure)
    return;
  bool good = read_file(loader, file->path, &err);
  struct weight weight = good ? weight_of(fleet, file, loader) : file->weight;

  pthread_mutex_lock(&fleet->lock);
  while (fleet->takes_turns && fleet->turn != index && index < fleet->first_failure)
    pthread_cond_wait(&fleet->turn_passed, &fleet->lock);
  bool admitted = good && index < fleet->first_failure && admit(fleet, file, loader, weight, &err);
  if (!good && fleet->options->skip_bad) {
    strings_add_format(fleet->messages, "warning: skipped %s", err.message);
    fleet->skipped++;
  } else if (!admitted) {
    fail(fleet, index, &err);
  }
  bool has_reference = !fleet->takes_turns;
  fleet->turn++;
  pthread_cond_broadcast(&fleet->turn_passed);
  progress_step(&fleet->progress);
  pthread_mutex_unlock(&fleet->lock);

  if (!admitted || fleet->options->onto ||
      ((!has_reference || check_build(fleet, thread, &err)) && loader_commit(loader, weight, &err)))
    return;
  pthread_mutex_lock(&fleet->lock);
  fail(fleet, index, &err);
  pthread_cond_broadcast(&fleet->turn_passed);
  pthread_mutex_unlock(&fleet->lock);
}

static int compare_messages(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static struct profile *conclude(struct fleet *fleet, size_t files, unsigned threads) {
  string_list *messages = fleet->messages;
  if (fleet->first_failure != SIZE_MAX) {
    strings_free(messages); /* Which other files were reached depends on the threads. */
    return NULL;
  }
  sort(messages->items, messages->count, sizeof *messages->items, compare_messages);
  if (!fleet->has_content && fleet->options->skip_bad) {
    error_set(fleet->err, "no input with any content is left");
    return NULL;
  }
  if (!fleet->has_content)
    strings_add(messages, "warning: no input has any record, so the output is empty");
  if (fleet->skipped > 0)
    strings_add_format(messages, "warning: left out %zu of %zu files", fleet->skipped, files);
  if (fleet->options->onto)
    return onto_finish(&fleet->builds, messages, fleet->err);
  return loaders_finish(fleet->loaders, threads, &fleet->header, messages);
}

struct profile *fleet_merge(struct file_list *inputs, const struct fleet_options *options,
                            string_list *messages, struct error *err) {
  file_list_sort(inputs);
  size_t files = inputs->files.count;
  unsigned threads = threads_for(options->threads, files);
  struct fleet fleet = {inputs->files.items,
                        options,
                        loaders_new(threads, &options->reader),
                        allocate(threads, sizeof(struct build_checker)),
                        SIZE_MAX,
                        PTHREAD_MUTEX_INITIALIZER,
                        PTHREAD_COND_INITIALIZER,
                        .takes_turns = true,
                        .progress = progress_start(files),
                        .messages = messages,
                        .err = err};
  if (options->onto && !builds_start(&fleet.builds, fleet.loaders, options->onto, messages, err))
    fleet.first_failure = 0;
  else
    threads_run(threads, files, merge_file, &fleet);
  progress_end(&fleet.progress);
  for (unsigned i = 0; i < threads; i++)
    build_checker_free(&fleet.checkers[i]);
  free(fleet.checkers);
  build_reference_free(&fleet.reference);
  struct profile *profile = conclude(&fleet, files, threads);
  loaders_free(fleet.loaders, threads);
  header_free(&fleet.header);
  builds_free(&fleet.builds);
  return profile;
}
