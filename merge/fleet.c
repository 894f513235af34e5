/* Each thread reads a file, holds its header against those of the files before it, shows it to the
 * census of builds, and adds it to a sum. There is a result only once every file has passed. */
#include "merge/fleet.h"

#include "builds/census.h"
#include "builds/local_names.h"
#include "io/each_file.h"
#include "merge/normalize.h"
#include "merge/onto/onto_binary.h"
#include "merge/onto/onto_yaml.h"
#include "merge/progress.h"

#include <pthread.h>

struct fleet {
  const struct listed_file *files;
  const struct fleet_options *options;
  ARRAY(size_t) round; /* The files to read now: --normalize leaves some to a second round. */
  struct normalizer normalizer;
  struct loader *loaders; /* One for each thread; with --normalize, then one for each stream. */
  unsigned threads, loader_count;
  struct census *census;           /* NULL if builds are not compared. */
  struct binary_sums *binary_sums; /* NULL without --binary. */

  pthread_mutex_t lock;
  pthread_cond_t advanced;
  size_t next_job, skipped;
  bool has_content, has_failed;
  struct header header;
  struct yaml_builds builds;       /* For --onto. */
  struct onto_binary *onto_binary; /* NULL unless the target is a binary. */
  struct progress progress;

  string_list *messages;
  struct profile *result;
  struct census_file *conflict[2];
  bool has_conflict;
};

enum outcome { FILE_COUNTS, FILE_EMPTY, FILE_PUT_OFF, FILE_SKIPPED, FILE_FAILED };

static bool converts_all(const struct fleet *fleet) {
  return fleet->binary_sums && fleet->options->binary.to_fdata;
}

/* With --onto, YAML is sorted by its hashes unless it is to become fdata. */
static bool goes_to_yaml_builds(const struct fleet *fleet, const struct header *header) {
  return fleet->options->onto && !converts_all(fleet) &&
         (!fleet->onto_binary || header->format == FORMAT_YAML);
}

/* With --onto and no old binary, an input need not fit the target. Addresses have no names. */
static bool goes_by_name(const struct fleet *fleet, const struct header *header) {
  return fleet->onto_binary && fleet->options->binary.binaries.count == 1 &&
         header_location(header) != LOCATION_ADDRESS;
}

/* Other formats than fdata stay as they are, unless they are all converted. */
static bool goes_to_binary_sum(const struct fleet *fleet, const struct header *header) {
  return converts_all(fleet) || fleet->onto_binary ||
         (fleet->binary_sums && header_location(header) == LOCATION_OFFSET);
}

/* The first file sets the header that the others are held against, so threads must not pick it. */
static bool admits_in_order(const struct fleet *fleet) {
  return !fleet->has_failed &&
         ((fleet->options->onto && !converts_all(fleet)) || !fleet->has_content);
}

/* Every job calls this once. False if the merge must stop. */
static bool admit(struct fleet *fleet, size_t job, enum outcome outcome, struct loader *loader,
                  struct weight weight, struct error *err) {
  pthread_mutex_lock(&fleet->lock);
  while (admits_in_order(fleet) && fleet->next_job != job)
    pthread_cond_wait(&fleet->advanced, &fleet->lock);
  if (admits_in_order(fleet))
    pthread_cond_broadcast(&fleet->advanced);
  bool ok = outcome != FILE_FAILED;
  if (outcome == FILE_COUNTS && goes_to_yaml_builds(fleet, &loader->header))
    ok = fleet->has_failed || yaml_builds_add(&fleet->builds, loader, weight, err);
  else if (outcome == FILE_COUNTS && !converts_all(fleet) && !fleet->onto_binary &&
           (ok = header_agrees(&fleet->header, &loader->header, err)))
    header_add(&fleet->header, &loader->header);
  fleet->next_job++;
  fleet->skipped += outcome == FILE_SKIPPED;
  fleet->has_content |= outcome == FILE_COUNTS;
  fleet->has_failed |= !ok;
  if (outcome != FILE_PUT_OFF)
    progress_step(&fleet->progress);
  pthread_mutex_unlock(&fleet->lock);
  return ok;
}

static bool read_file(struct loader *loader, const char *path, struct error *err) {
  if (!loader_read(loader, path, err))
    return false;
  return loader->format != FORMAT_DUMP ||
         error_at(err, input_name(path), 0, "this is a log of function dumps, which do not merge");
}

static bool fits_a_binary(const struct fleet *fleet, const struct loader *loader,
                          struct fitted_input *input, struct error *err) {
  return !fleet->binary_sums || loader->header.format == FORMAT_EMPTY ||
         goes_by_name(fleet, &loader->header) ||
         binary_sums_fit(fleet->binary_sums, &loader->file, input, err);
}

static bool add_file(struct fleet *fleet, struct loader *loader, const struct fitted_input *fitted,
                     struct weight weight, string_list *warnings, struct error *err) {
  if (goes_to_yaml_builds(fleet, &loader->header))
    return true; /* admit() has added it. */
  if (goes_by_name(fleet, &loader->header))
    return onto_binary_add_by_name(fleet->onto_binary, fleet->binary_sums, &loader->file, weight,
                                   warnings, err);
  return goes_to_binary_sum(fleet, &loader->header)
             ? binary_sums_add(fleet->binary_sums, fitted, weight, warnings, err)
             : loader_commit(loader, weight, err);
}

static bool merge_file(void *context, size_t job, unsigned thread, string_list *warnings,
                       struct error *err) {
  struct fleet *fleet = context;
  const struct fleet_options *options = fleet->options;
  size_t position = fleet->round.items[job];
  const struct listed_file *file = &fleet->files[position];
  /* A stream cannot be read again in the second round, so it stays in a loader of its own. */
  bool is_held = options->normalize && file->size == SIZE_UNKNOWN;
  unsigned number = is_held ? fleet->threads + (unsigned)position : thread;
  struct loader *loader = &fleet->loaders[number];
  struct weight weight = file->weight;
  struct fitted_input fitted = {0};
  bool was_read = is_held && fleet->normalizer.median;

  enum outcome outcome = FILE_COUNTS;
  if (!(was_read || read_file(loader, file->path, err)) ||
      !fits_a_binary(fleet, loader, &fitted, err))
    outcome = options->skip_bad && err->kind != ERROR_SYSTEM ? FILE_SKIPPED : FILE_FAILED;
  else if (loader->header.format == FORMAT_EMPTY)
    outcome = FILE_EMPTY;
  else if (options->normalize && !normalizer_scale(&fleet->normalizer, position,
                                                   file_view_weight(&loader->file), &weight))
    outcome = FILE_PUT_OFF;

  if (outcome == FILE_SKIPPED)
    strings_add_format(warnings, "warning: skipped %s", err->message);
  else if (outcome == FILE_EMPTY)
    strings_add_format(warnings, "%s: warning: the file has no records", loader->log.file);
  else if (outcome == FILE_COUNTS)
    loader_warn(loader, warnings);

  bool ok = admit(fleet, job, outcome, loader, weight, err);
  if (ok && outcome == FILE_COUNTS && fleet->census)
    census_add(fleet->census, number, &loader->file, loader->log.file, position);
  if (ok && outcome == FILE_COUNTS)
    ok = add_file(fleet, loader, &fitted, weight, warnings, err);
  fitted_input_free(&fitted);
  return ok;
}

static bool run_round(struct fleet *fleet, struct error *err) {
  size_t jobs = fleet->round.count;
  bool ok =
      each_file(jobs, threads_for(fleet->threads, jobs), merge_file, fleet, fleet->messages, err);
  fleet->round.count = fleet->next_job = 0;
  return ok;
}

static bool read_all(struct fleet *fleet, size_t files, struct error *err) {
  for (size_t i = 0; i < files; i++)
    *ARRAY_PUSH(fleet->round) = i;
  if (!run_round(fleet, err))
    return false;
  if (!fleet->options->normalize)
    return true;
  normalizer_settle(&fleet->normalizer, fleet->files, fleet->messages);
  for (size_t i = 0; i < files; i++)
    if (normalizer_put_off(&fleet->normalizer, i))
      *ARRAY_PUSH(fleet->round) = i;
  return run_round(fleet, err);
}

/* The two last steps are independent, and so run side by side. */
static void finish_step(void *context, size_t step, unsigned thread) {
  struct fleet *fleet = context;
  (void)thread;
  if (step == 0)
    fleet->result =
        loaders_finish(fleet->loaders, fleet->loader_count, &fleet->header, fleet->messages);
  else
    fleet->has_conflict = census_find_conflict(fleet->census, fleet->conflict);
}

static bool refuse_builds(const struct fleet *fleet, struct error *err) {
  struct census_file *const *pair = fleet->conflict;
  struct signature a = census_signature(fleet->census, pair[0]);
  struct signature b = census_signature(fleet->census, pair[1]);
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

static bool name_functions_once(struct fleet *fleet, size_t files, struct error *err) {
  const struct binary_options *binary = &fleet->options->binary;
  if (fleet->binary_sums)
    return !profile_has_blocks(fleet->result) || fleet->onto_binary ||
           fold_aliases(fleet->result, binary->binaries.items[0], err);
  struct error doubt;
  if (local_names_fold(fleet->result, &doubt))
    return true;
  if (files > 1 && !fleet->options->allow_mixed_builds)
    return error_set(err,
                     "%s; give the original binary with --binary, or pass --allow-mixed-builds",
                     doubt.message);
  strings_add_format(fleet->messages, "warning: %s", doubt.message);
  return true;
}

static bool finish(struct fleet *fleet, size_t files, struct error *err) {
  string_list *messages = fleet->messages;
  sort(messages->items, messages->count, sizeof *messages->items, compare_strings);
  if (!fleet->has_content && fleet->options->skip_bad)
    return error_set(err, "no input with any content is left");
  if (!fleet->has_content)
    strings_add(messages, "warning: no input has any record, so the output is empty");
  if (fleet->skipped > 0)
    strings_add_format(messages, "warning: left out %zu of %zu files", fleet->skipped, files);
  if (fleet->onto_binary)
    fleet->result = onto_binary_finish(fleet->onto_binary, fleet->binary_sums, &fleet->builds,
                                       &fleet->options->reader, messages, err);
  else if (fleet->options->onto)
    fleet->result = onto_yaml(&fleet->builds, NULL, &fleet->options->reader, messages, err);
  else if (fleet->has_content && goes_to_binary_sum(fleet, &fleet->header))
    fleet->result = binary_sums_finish(fleet->binary_sums, 0, messages);
  else
    threads_run(MIN(fleet->threads, 2), fleet->census ? 2 : 1, finish_step, fleet);
  return fleet->has_conflict ? refuse_builds(fleet, err)
                             : fleet->result && name_functions_once(fleet, files, err);
}

struct profile *fleet_merge(struct file_list *inputs, const struct fleet_options *options,
                            string_list *messages, struct error *err) {
  file_list_sort(inputs);
  size_t files = inputs->files.count;
  unsigned threads = threads_for(options->threads, files), loaders = threads;
  for (size_t i = 0; options->normalize && i < files; i++)
    loaders += inputs->files.items[i].size == SIZE_UNKNOWN;
  struct reader_options reading = options->reader;
  reading.threads = threads_for(options->threads, SIZE_MAX);
  bool has_binary = options->binary.binaries.count > 0;
  bool compares_builds = files > 1 && !options->allow_mixed_builds && !options->onto && !has_binary;
  struct fleet fleet = {
      .files = inputs->files.items,
      .options = options,
      .normalizer = {allocate(files, sizeof(uint64_t)), files},
      .loaders = loaders_new(loaders, &reading),
      .threads = threads,
      .loader_count = loaders,
      .census = compares_builds ? census_new(loaders, false) : NULL,
      .binary_sums =
          has_binary ? binary_sums_new(&options->binary, reading.threads / threads) : NULL,
      .onto_binary =
          has_binary && options->onto ? onto_binary_new(&options->binary, options->threads) : NULL,
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .advanced = PTHREAD_COND_INITIALIZER,
      .progress = progress_start("merging", files, "files"),
      .messages = messages};
  bool ok = (!options->onto || has_binary ||
             yaml_builds_aim(&fleet.builds, fleet.loaders, options->onto, messages, err)) &&
            read_all(&fleet, files, err);
  progress_end(&fleet.progress);
  free(fleet.round.items);
  free(fleet.normalizer.totals);
  if (!ok)
    strings_free(messages); /* The error is all that matters. */
  if (ok && !(ok = finish(&fleet, files, err)))
    profile_free(fleet.result);
  census_free(fleet.census);
  onto_binary_free(fleet.onto_binary);
  binary_sums_free(fleet.binary_sums);
  loaders_free(fleet.loaders, loaders);
  header_free(&fleet.header);
  yaml_builds_free(&fleet.builds);
  return ok ? fleet.result : NULL;
}
