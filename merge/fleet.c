#include "merge/fleet.h"

#include "base/threads.h"
#include "builds/census.h"
#include "builds/local_names.h"
#include "merge/normalize.h"
#include "merge/onto.h"
#include "merge/progress.h"

#include <pthread.h>
#include <stdatomic.h>

struct fleet {
  const struct listed_file *files;
  const struct fleet_options *options;
  ARRAY(size_t)
  round; /* The files to read now. --normalize puts small ones off to a second round. */
  struct normalizer normalizer;
  unsigned threads;
  struct loader *loaders; /* One for each thread; with --normalize, then one for each stream. */
  struct census *census;  /* NULL if builds are not compared. */
  atomic_size_t first_failure; /* The file that `err` is about; SIZE_MAX while all is well. */

  /* Files are read at once, but admitted in turn until one has set the header. */
  pthread_mutex_t lock;
  pthread_cond_t turn_passed;
  size_t turn;
  struct header header;
  struct builds builds; /* For --onto, which admits and adds every file in turn. */
  bool has_content;
  struct progress progress;
  size_t skipped;
  string_list *messages;
  struct error *err;
};

static bool takes_turns(const struct fleet *fleet) {
  return fleet->options->onto || !fleet->has_content;
}

/* Under the lock: lets a good file's header and warnings count. */
static bool admit(struct fleet *fleet, struct loader *loader, struct weight weight,
                  struct error *err) {
  fleet->has_content = true;
  loader_warn(loader, fleet->messages);
  if (fleet->options->onto)
    return builds_add(&fleet->builds, loader, weight, err);
  if (!header_agrees(&fleet->header, &loader->header, err))
    return false;
  header_add(&fleet->header, &loader->header);
  return true;
}

static bool is_one_build(struct census *census, struct error *err) {
  struct census_file *pair[2];
  if (!census_find_conflict(census, pair))
    return true;
  struct signature a = census_signature(census, pair[0]), b = census_signature(census, pair[1]);
  struct text reason = {0};
  signatures_differ(&a, &b, &reason);
  bool swap = strcmp(pair[0]->name, pair[1]->name) > 0;
  error_set(err,
            "%s and %s appear to be from different builds: %s, and BOLT would discard their "
            "counts; merge each build apart, carry one onto the other with --onto, or pass "
            "--allow-mixed-builds",
            pair[swap]->name, pair[!swap]->name, text_string(&reason));
  text_free(&reason);
  signature_free(&a);
  signature_free(&b);
  return false;
}

static bool name_locals_once(struct profile *profile, bool must, string_list *messages,
                             struct error *err) {
  struct error doubt;
  if (local_names_fold(profile, &doubt))
    return true;
  if (must)
    return error_set(err,
                     "%s; merge the profiles of the binary made with --enable-bat apart from the "
                     "others, or pass --allow-mixed-builds",
                     doubt.message);
  strings_add_format(messages, "warning: %s", doubt.message);
  return true;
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

static void merge_file(void *context, size_t index, unsigned worker) {
  struct fleet *fleet = context;
  size_t position = fleet->round.items[index];
  const struct listed_file *file = &fleet->files[position];
  /* A stream cannot be read again in the second round, so it stays in a loader of its own. */
  bool held = fleet->options->normalize && file->size == SIZE_UNKNOWN;
  size_t thread = held ? fleet->threads + position : worker;
  struct loader *loader = &fleet->loaders[thread];
  struct error err;
  if (index > fleet->first_failure)
    return;
  bool ok = (held && fleet->normalizer.median) || read_file(loader, file->path, &err);
  bool skipped = !ok && fleet->options->skip_bad && err.kind != ERROR_SYSTEM;
  bool empty = ok && loader->header.format == FORMAT_EMPTY;
  struct weight weight = file->weight;
  bool put_off =
      ok && fleet->options->normalize &&
      !normalizer_scale(&fleet->normalizer, position, file_view_weight(&loader->file), &weight);

  pthread_mutex_lock(&fleet->lock);
  while (takes_turns(fleet) && fleet->turn != index && index < fleet->first_failure)
    pthread_cond_wait(&fleet->turn_passed, &fleet->lock);
  bool counts = ok && !empty && !put_off && index < fleet->first_failure;
  if (counts)
    ok = admit(fleet, loader, weight, &err);
  if (empty)
    strings_add_format(fleet->messages, "%s: warning: the file has no records", loader->log.file);
  if (skipped)
    strings_add_format(fleet->messages, "warning: skipped %s", err.message);
  else if (!ok)
    fail(fleet, index, &err);
  fleet->skipped += skipped;
  fleet->turn++;
  pthread_cond_broadcast(&fleet->turn_passed);
  if (!put_off)
    progress_step(&fleet->progress);
  pthread_mutex_unlock(&fleet->lock);

  if (!counts || !ok || fleet->options->onto)
    return;
  if (fleet->census)
    census_add(fleet->census, (unsigned)thread, &loader->file, loader->log.file, position);
  if (loader_commit(loader, weight, &err))
    return;
  pthread_mutex_lock(&fleet->lock);
  fail(fleet, index, &err);
  pthread_mutex_unlock(&fleet->lock);
}

static void merge_rounds(struct fleet *fleet, size_t files) {
  for (size_t i = 0; i < files; i++)
    *ARRAY_PUSH(fleet->round) = i;
  threads_run(fleet->threads, files, merge_file, fleet);
  if (!fleet->options->normalize || fleet->first_failure != SIZE_MAX)
    return;
  fleet->round.count = fleet->turn = 0;
  normalizer_settle(&fleet->normalizer, fleet->files, fleet->messages);
  for (size_t i = 0; i < files; i++)
    if (normalizer_put_off(&fleet->normalizer, i))
      *ARRAY_PUSH(fleet->round) = i;
  threads_run(threads_for(fleet->threads, fleet->round.count), fleet->round.count, merge_file,
              fleet);
}

static struct profile *conclude(struct fleet *fleet, size_t files, unsigned threads) {
  string_list *messages = fleet->messages;
  if (fleet->first_failure != SIZE_MAX) {
    strings_free(messages); /* Which other files were reached depends on the threads. */
    return NULL;
  }
  sort(messages->items, messages->count, sizeof *messages->items, compare_strings);
  if (!fleet->has_content && fleet->options->skip_bad) {
    error_set(fleet->err, "no input with any content is left");
    return NULL;
  }
  if (!fleet->has_content)
    strings_add(messages, "warning: no input has any record, so the output is empty");
  if (fleet->skipped > 0)
    strings_add_format(messages, "warning: left out %zu of %zu files", fleet->skipped, files);
  if (fleet->options->onto)
    return onto_finish(&fleet->builds, &fleet->options->reader.sum_keys, messages, fleet->err);
  return loaders_finish(fleet->loaders, threads, &fleet->header, messages);
}

struct profile *fleet_merge(struct file_list *inputs, const struct fleet_options *options,
                            string_list *messages, struct error *err) {
  file_list_sort(inputs);
  size_t files = inputs->files.count;
  unsigned workers = threads_for(options->threads, files), threads = workers;
  for (size_t i = 0; options->normalize && i < files; i++)
    threads += inputs->files.items[i].size == SIZE_UNKNOWN;
  struct fleet fleet = {.files = inputs->files.items,
                        .options = options,
                        .normalizer = {allocate(files, sizeof(uint64_t)), files},
                        .threads = workers,
                        .loaders = loaders_new(threads, &options->reader),
                        .first_failure = SIZE_MAX,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn_passed = PTHREAD_COND_INITIALIZER,
                        .progress = progress_start(files),
                        .messages = messages,
                        .err = err};
  if (files > 1 && !options->allow_mixed_builds && !options->onto)
    fleet.census = census_new(threads, false);
  if (options->onto && !builds_start(&fleet.builds, fleet.loaders, options->onto, messages, err))
    fleet.first_failure = 0;
  else
    merge_rounds(&fleet, files);
  free(fleet.round.items);
  free(fleet.normalizer.totals);
  progress_end(&fleet.progress);
  if (fleet.census && fleet.first_failure == SIZE_MAX && !is_one_build(fleet.census, err))
    fleet.first_failure = 0;
  census_free(fleet.census);
  struct profile *profile = conclude(&fleet, files, threads);
  if (profile &&
      !name_locals_once(profile, files > 1 && !options->allow_mixed_builds, messages, err)) {
    profile_free(profile);
    profile = NULL;
  }
  loaders_free(fleet.loaders, threads);
  header_free(&fleet.header);
  builds_free(&fleet.builds);
  return profile;
}
