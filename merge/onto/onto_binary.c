#include "merge/onto/onto_binary.h"

#include "base/threads.h"
#include "locate/convert.h"
#include "merge/carry/carry.h"
#include "merge/onto/onto_yaml.h"

#include <pthread.h>

struct onto_binary {
  const struct binary_options *options;
  unsigned threads;
  struct namesakes namesakes;
  pthread_mutex_t lock;
  struct carry_report report;
};

struct onto_binary *onto_binary_new(const struct binary_options *options, unsigned threads) {
  struct onto_binary *onto = allocate(1, sizeof *onto);
  *onto = (struct onto_binary){options, threads, namesakes_index(options->binaries.items[0]),
                               PTHREAD_MUTEX_INITIALIZER};
  return onto;
}

void onto_binary_free(struct onto_binary *onto) {
  if (!onto)
    return;
  namesakes_free(&onto->namesakes);
  carry_report_free(&onto->report);
  free(onto);
}

static uint64_t weigh(struct weight weight, uint64_t count) {
  bool ignored;
  return count_round(0, weight_apply(weight, count), &ignored);
}

/* Takes over `profile`, and returns the fdata of its functions that fit the target. */
static struct profile *keep_fitting(struct onto_binary *onto, struct profile *profile,
                                    struct weight weight, bool reports_kept) {
  const struct binary *target = onto->namesakes.binary;
  struct renaming renaming = renaming_find(&onto->namesakes, profile);
  pthread_mutex_lock(&onto->lock);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    const struct function *function = &profile->functions[f];
    if (renaming.fits[f] == FIT_STALE || renaming.fits[f] == FIT_MISSING)
      carry_report_drop(&onto->report, function->name, weigh(weight, function->weight),
                        renaming.fits[f] == FIT_STALE ? "its code has changed"
                                                      : "the target has no such name");
    else if (reports_kept)
      carry_report_add(&onto->report, OUTCOME_COPIED, weigh(weight, function->weight));
  }
  pthread_mutex_unlock(&onto->lock);
  struct profile *result;
  if (profile_has_blocks(profile)) {
    rename_blocks(profile, target, &renaming);
    bool *kept = allocate(profile->function_count, sizeof *kept);
    find_fitting(profile, target, kept);
    profile_trim_functions(profile, kept);
    free(kept);
    result = profile_to_fdata(profile, target, 1);
  } else {
    result = rename_records(profile, target, &renaming);
  }
  renaming_free(&renaming);
  profile_free(profile);
  return result;
}

static bool add_by_name(struct onto_binary *onto, struct binary_sums *sums, struct profile *profile,
                        struct weight weight, string_list *warnings, struct error *err) {
  struct fitted_input input = {keep_fitting(onto, profile, weight, true)};
  input.fit = (struct file_fit){onto->namesakes.binary, input.profile};
  bool ok = binary_sums_add(sums, &input, weight, warnings, err);
  fitted_input_free(&input);
  return ok;
}

bool onto_binary_add_by_name(struct onto_binary *onto, struct binary_sums *sums,
                             const struct file_view *file, struct weight weight,
                             string_list *warnings, struct error *err) {
  struct profile *profile = file_view_profile(file, err);
  return profile && add_by_name(onto, sums, profile, weight, warnings, err);
}

static struct profile *finish_by_name(struct onto_binary *onto, struct binary_sums *sums,
                                      struct yaml_builds *builds,
                                      const struct reader_options *reader, string_list *messages,
                                      struct error *err) {
  if (builds->list.count > 0 && !binary_sums_has_input(sums, 0))
    return onto_yaml(builds, &onto->namesakes, reader, messages, err);
  for (size_t i = 0; i < builds->list.count; i++) {
    bool saturated = false;
    if (!add_by_name(onto, sums, yaml_build_finish(&builds->list.items[i], &saturated), WEIGHT_ONE,
                     messages, err))
      return NULL;
  }
  struct profile *result = binary_sums_finish(sums, 0, messages);
  if (onto->report.weights[OUTCOME_DROPPED] > 0) {
    carry_report_print(&onto->report, "by name alone", onto->namesakes.binary->path, messages);
    strings_add(messages, "to carry changed functions too, give the old binary with --binary");
  }
  if (result && result->weight == 0 && onto->report.weights[OUTCOME_DROPPED] > 0) {
    profile_free(result);
    error_set(err, "nothing in the inputs fits %s", onto->namesakes.binary->path);
    return NULL;
  }
  return result ? result : profile_new();
}

/* Only the way in which BOLT's reader checks the records depends on `boltedcollection`, and it
 * checks less with it. */
static bool join_header(struct header *header, struct profile *sum, struct error *err) {
  struct header added = sum->header;
  header->bolted = added.bolted |= header->bolted;
  if (!header_agrees(header, &added, err))
    return false;
  header_add(header, &added);
  return true;
}

static void add_records(struct builder *builder, const struct profile *profile) {
  uint32_t *symbols = allocate(profile->symbol_count, sizeof *symbols);
  for (uint32_t s = 0; s < profile->symbol_count; s++)
    symbols[s] = builder_symbol(builder, profile->symbols[s].kind,
                                symbol_unescape(&builder->arena, profile->symbols[s].spelling));
  for (size_t i = 0; i < profile->record_count; i++) {
    struct record record = profile->records[i];
    record.from = symbols[record.from];
    record.to = symbols[record.to];
    builder_add_record(builder, record);
  }
  free(symbols);
}

static struct profile *carry_sums(struct onto_binary *onto, struct binary_sums *sums,
                                  string_list *messages, struct error *err) {
  struct profile *result = profile_new(), *own = binary_sums_finish(sums, 0, messages);
  struct builder builder = {.threads = threads_for(onto->threads, SIZE_MAX)};
  bool ok = !own || join_header(&result->header, own, err);
  /* A stale function of the target's own inputs would spoil what is carried to it. */
  if (own)
    add_records(&builder, own = keep_fitting(onto, own, WEIGHT_ONE, false));
  struct carry_target target = {onto->namesakes.binary, own, onto->threads};
  size_t carried = 0;
  for (size_t i = 1; ok && i < onto->options->binaries.count; i++) {
    const struct binary *binary = onto->options->binaries.items[i];
    struct profile *sum = binary_sums_finish(sums, i, messages);
    if (sum && (ok = join_header(&result->header, sum, err)))
      carry_profile(sum, binary, &target, &builder, &onto->report);
    carried += sum != NULL;
    profile_free(sum);
  }
  profile_free(own);
  bool saturated = builder_finish(&builder, result);
  if (ok && !target.own && carry_report_lost_nearly_all(&onto->report))
    ok = error_set(err, "%s has almost no function like those that ran; is it the same program?",
                   target.binary->path);
  if (!ok) {
    profile_free(result);
    return NULL;
  }
  struct text what = {0};
  text_add_format(&what, "%zu other build%s", carried, carried == 1 ? "" : "s");
  if (carried > 0 || onto->report.weights[OUTCOME_DROPPED] > 0)
    carry_report_print(&onto->report, text_string(&what), target.binary->path, messages);
  text_free(&what);
  loader_warn_of_result(result, saturated, messages);
  return result;
}

struct profile *onto_binary_finish(struct onto_binary *onto, struct binary_sums *sums,
                                   struct yaml_builds *builds, const struct reader_options *reader,
                                   string_list *messages, struct error *err) {
  return onto->options->binaries.count > 1
             ? carry_sums(onto, sums, messages, err)
             : finish_by_name(onto, sums, builds, reader, messages, err);
}
