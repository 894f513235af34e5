/* An input may pass with a few stale functions. In fdata, one record that does not fit makes BOLT
 * discard its whole function, and so in a sum it would spoil the good counts of all other inputs.
 * Therefore the records of stale functions are summed apart. They join the result only where no
 * input has counts that fit, since BOLT's --infer-stale-profile can still use them there. */
#include "merge/binaries.h"

#include "builds/builds.h"
#include "format/load.h"
#include "locate/convert.h"
#include "model/fold.h"
#include "report/figures.h"

#include <pthread.h>

struct binary_sum {
  struct header header;
  struct record_sum fitting, stale;
  struct names stale_names;
  const char *sample_sources[2]; /* A file of plain samples that is YAML, and one that is not. */
};

struct binary_sums {
  const struct binary_options *options;
  unsigned threads;
  pthread_mutex_t lock;
  struct binary_sum *list;
};

struct binary_sums *binary_sums_new(const struct binary_options *options, unsigned threads) {
  struct binary_sums *sums = allocate(1, sizeof *sums);
  *sums = (struct binary_sums){options, threads, PTHREAD_MUTEX_INITIALIZER,
                               allocate(options->binaries.count, sizeof *sums->list)};
  return sums;
}

void binary_sums_free(struct binary_sums *sums) {
  if (!sums)
    return;
  for (struct binary_sum *sum = sums->list; sum < sums->list + sums->options->binaries.count;
       sum++) {
    header_free(&sum->header);
    record_sum_free(&sum->fitting);
    record_sum_free(&sum->stale);
    names_free(&sum->stale_names);
  }
  free(sums->list);
  free(sums);
}

static bool fits_better(const struct file_fit *a, const struct file_fit *b) {
  if (a->has_same_build_id != b->has_same_build_id)
    return a->has_same_build_id;
  return file_fit_misfit_share(a) < file_fit_misfit_share(b);
}

static bool refuse(const struct binary_options *options, const struct file_fit *fit,
                   const char *file, struct error *err) {
  const struct profile_fit *functions = &fit->functions;
  struct text example = {0};
  for (size_t i = 0; i < functions->misfits.count && example.length == 0; i++)
    if (functions->misfits.items[i].fit != FIT_UNDECODED)
      text_add_format(&example, ", as in '%.200s': %s",
                      fit->profile->functions[functions->misfits.items[i].function].name,
                      functions->misfits.items[i].reason);
  error_at(err, file, 0, "it does not fit %s%s: %s of its weight is stale or missing%s; %s",
           options->binaries.count > 1 ? "any binary, not even " : "", fit->binary->path,
           figure_share(file_fit_misfit_share(fit)).text, text_string(&example),
           "give the binary that was profiled, or see --skip-bad and --max-stale");
  text_free(&example);
  return false;
}

static bool find_best_fit(const struct binary_sums *sums, struct fitted_input *input,
                          struct error *err) {
  for (size_t i = 0; i < sums->options->binaries.count; i++) {
    struct file_fit fit;
    bool ok = file_fit(input->profile, sums->options->binaries.items[i], sums->threads, &fit, err);
    if (ok && (i == 0 || fits_better(&fit, &input->fit))) {
      file_fit_free(&input->fit);
      input->fit = fit;
      input->binary = i;
    } else {
      file_fit_free(&fit);
    }
    if (!ok)
      return false;
    bool is_unbeatable =
        file_fit_misfit_share(&input->fit) == 0 &&
        (input->fit.has_same_build_id || !build_id_is_known(input->profile->header.build_id));
    if (is_unbeatable)
      break;
  }
  return true;
}

bool binary_sums_fit(const struct binary_sums *sums, const struct file_view *file,
                     struct fitted_input *input, struct error *err) {
  if (!(input->profile = file_view_profile(file, err)) || !find_best_fit(sums, input, err))
    return false;
  const struct file_fit *fit = &input->fit;
  if (file_fit_exceeds(fit, sums->options->max_stale))
    return refuse(sums->options, fit, file->header->source, err);
  /* fdata leaves the hashes behind. In YAML they decide, and we cannot compute them. */
  if (fit->has_other_build_id && !sums->options->to_fdata)
    return error_at(err, file->header->source, 0,
                    "its build-id is %.100s, but that of %s is %s, so BOLT may find its hashes "
                    "stale; its blocks do fit, so --format=fdata can take it",
                    file->header->build_id, fit->binary->path, fit->binary->build_id);
  return true;
}

void fitted_input_free(struct fitted_input *input) {
  file_fit_free(&input->fit);
  profile_free(input->profile);
}

/* True if the record leaves a marked function, or enters one in the middle. */
static bool touches(const struct profile *profile, const struct record *record,
                    const bool *marked) {
  uint32_t from = profile->symbols[record->from].function,
           to = profile->symbols[record->to].function;
  return (from != NO_FUNCTION && marked[from]) ||
         (to != NO_FUNCTION && marked[to] && record->to_offset != 0);
}

/* Adds the records for which touches() is `wanted`. */
static void add_records(struct record_sum *sum, const struct profile *profile, const bool *marked,
                        bool wanted, struct weight weight) {
  struct arena scratch = {0};
  uint32_t *symbols = allocate(profile->symbol_count, sizeof *symbols);
  for (uint32_t i = 0; i < profile->symbol_count; i++)
    symbols[i] = symbol_intern(&sum->symbols, profile->symbols[i].kind,
                               symbol_unescape(&scratch, profile->symbols[i].spelling));
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    struct record_key key = {symbols[record->from], symbols[record->to], record->from_offset,
                             record->to_offset};
    if (touches(profile, record, marked) == wanted)
      record_sum_add(sum, record_sum_slot(sum, &key), record->count, record->mispredictions);
  }
  record_sum_commit(sum, weight);
  free(symbols);
  arena_free(&scratch);
}

/* Marks the functions of `fdata`, which has the binary's names. True if there is any. */
static bool mark_stale(const struct file_fit *fit, const struct profile *fdata, bool *stale) {
  if (fit->functions.stale == 0 || profile_has_blocks(fit->profile))
    return false;
  struct locator locator;
  locator_init(&locator, fit->profile, fit->binary);
  for (size_t i = 0; i < fit->functions.misfits.count; i++) {
    const struct misfit *misfit = &fit->functions.misfits.items[i];
    if (misfit->fit == FIT_STALE)
      stale[profile_find(
          fdata, fit->binary->functions.items[locator.functions[misfit->function]].name)] = true;
  }
  locator_free(&locator);
  return true;
}

static bool admit_header(struct binary_sum *sum, const struct header *header, bool was_yaml,
                         struct error *err) {
  if (!header_agrees(&sum->header, header, err))
    return false;
  header_add(&sum->header, header);
  if (header->samples)
    sum->sample_sources[!was_yaml] = header->source;
  return !sum->sample_sources[0] || !sum->sample_sources[1] ||
         error_set(err,
                   "%s and %s have plain samples, which BOLT scales when it writes YAML; they do "
                   "not add up",
                   sum->sample_sources[0], sum->sample_sources[1]);
}

bool binary_sums_add(struct binary_sums *sums, const struct fitted_input *input,
                     struct weight weight, string_list *warnings, struct error *err) {
  const struct file_fit *fit = &input->fit;
  bool was_yaml = profile_has_blocks(fit->profile);
  const struct header *header = &input->profile->header;
  if (fit->has_other_build_id)
    strings_add_format(warnings, "%s: warning: its build-id is not that of %s, but its blocks fit",
                       header->source, fit->binary->path);
  uint64_t lost = fit->functions.stale + fit->functions.missing + fit->functions.undecoded;
  if (was_yaml && lost > 0)
    strings_add_format(
        warnings, "%s: warning: %s of its weight has no place in %s, and is left out",
        header->source, figure_share((double)lost / (double)fit->functions.weight).text,
        fit->binary->path);
  struct profile *fdata = profile_to_fdata(fit->profile, fit->binary, sums->threads);
  fdata->header.source = fdata->header.events_source = header->source;
  bool *stale = allocate(fdata->function_count, sizeof *stale);
  bool has_stale = mark_stale(fit, fdata, stale);

  struct binary_sum *sum = &sums->list[input->binary];
  pthread_mutex_lock(&sums->lock);
  bool ok = admit_header(sum, &fdata->header, was_yaml, err);
  add_records(&sum->fitting, fdata, stale, false, weight);
  if (has_stale)
    add_records(&sum->stale, fdata, stale, true, weight);
  for (uint32_t f = 0; has_stale && f < fdata->function_count; f++)
    if (stale[f])
      names_intern_string(&sum->stale_names, fdata->functions[f].name);
  pthread_mutex_unlock(&sums->lock);
  free(stale);
  profile_free(fdata);
  return ok;
}

static struct profile *finish_records(struct record_sum *records, const struct header *header,
                                      bool *saturated) {
  struct profile *profile = profile_new();
  header_add(&profile->header, header);
  record_sum_finish(records, profile, saturated);
  return profile;
}

static struct profile *add_harmless_stale(struct binary_sum *sum, struct profile *fitting,
                                          bool *saturated, string_list *warnings) {
  struct profile *stale = finish_records(&sum->stale, &sum->header, saturated);
  bool *spoiling = allocate(MAX(stale->function_count, fitting->function_count), sizeof *spoiling);
  add_records(&sum->fitting, fitting, spoiling, false, WEIGHT_ONE);
  size_t count = 0;
  const char *example = NULL;
  for (uint32_t f = 0; f < stale->function_count; f++) {
    const char *name = stale->functions[f].name;
    uint32_t good = profile_find(fitting, name);
    spoiling[f] = good != NO_FUNCTION && fitting->functions[good].weight > 0 &&
                  names_find(&sum->stale_names, name, strlen(name)) != INDEX_NONE;
    if (spoiling[f] && count++ == 0)
      example = name;
  }
  add_records(&sum->fitting, stale, spoiling, false, WEIGHT_ONE);
  if (count > 0)
    strings_add_format(
        warnings,
        "warning: some inputs are stale in %s function%s, such as '%.200s'; there only the "
        "other inputs count",
        figure_count(count).text, plural(count), example);
  free(spoiling);
  profile_free(stale);
  profile_free(fitting);
  return finish_records(&sum->fitting, &sum->header, saturated);
}

bool binary_sums_has_input(const struct binary_sums *sums, size_t binary) {
  return sums->list[binary].header.format != FORMAT_EMPTY;
}

struct profile *binary_sums_finish(struct binary_sums *sums, size_t binary, string_list *warnings) {
  struct binary_sum *sum = &sums->list[binary];
  if (!binary_sums_has_input(sums, binary))
    return NULL;
  bool saturated = false;
  struct profile *profile = finish_records(&sum->fitting, &sum->header, &saturated);
  if (sum->stale_names.list.count > 0)
    profile = add_harmless_stale(sum, profile, &saturated, warnings);
  loader_warn_of_result(profile, saturated, warnings);
  return profile;
}

bool fold_aliases(struct profile *profile, const struct binary *binary, struct error *err) {
  struct locator locator;
  locator_init(&locator, profile, binary);
  /* For each of the binary's functions, the entry that stays, plus one. */
  uint32_t *kept = allocate(binary->functions.count, sizeof *kept);
  uint32_t *into = allocate(profile->function_count, sizeof *into);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    uint32_t own = locator.functions[f];
    if (own != NO_FUNCTION &&
        (!kept[own] || strcmp(profile->functions[f].name, binary->functions.items[own].name) == 0))
      kept[own] = f + 1;
  }
  bool ok = true, has_aliases = false;
  for (uint32_t f = 0; ok && f < profile->function_count; f++) {
    into[f] = locator.functions[f] == NO_FUNCTION ? f : kept[locator.functions[f]] - 1;
    const struct function *a = &profile->functions[f], *b = &profile->functions[into[f]];
    has_aliases |= into[f] != f;
    if (builds_compare_functions(&profile->header, a, &profile->header, b, true) == CODE_CHANGED)
      ok = error_set(err,
                     "'%.500s' and '%.500s' are one function of %s, but have other code in the "
                     "inputs, which are thus of different builds",
                     a->name, b->name, binary->path);
  }
  locator_free(&locator);
  if (ok && has_aliases)
    profile_fold_functions(profile, into);
  free(kept);
  free(into);
  return ok;
}
