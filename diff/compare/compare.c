/* Pairs the functions of the two profiles, and then the edges of each pair. All figures are shares
 * of a profile's total, so that a longer run is no change. verdicts.c then reads the figures. */
#include "diff/compare/compare.h"

#include "base/threads.h"
#include "diff/compare/code.h"
#include "diff/compare/coverage.h"
#include "diff/compare/edges.h"
#include "diff/compare/instructions.h"
#include "diff/compare/scale.h"
#include "diff/compare/verdicts.h"
#include "match/names.h"
#include "match/overlap.h"
#include "model/listing.h"

#include <math.h>

static void add_change(struct review *review, uint32_t old, uint32_t new, enum match_kind match) {
  struct change change = {{old, new}, match, .edge_overlap = NAN};
  for (enum side side = OLD; side < SIDES; side++) {
    const struct function *function = change_function(review, &change, side);
    if (!function)
      continue;
    change.weights[side] =
        review->settings->weight == WEIGHT_INSTRUCTIONS
            ? instructions_run(&review->matching.profiles[side]->header, function)
            : function->weight;
    review->totals[side] += (double)change.weights[side];
    change.selected = change.selected || filter_accepts(&review->settings->filter, function->name);
  }
  if (match != MATCH_NONE) {
    const struct function *was = change_function(review, &change, OLD);
    const struct function *now = change_function(review, &change, NEW);
    change.code = match_code_verdict(&review->matching, was, now);
    /* In one build too, two workloads can take such other paths that the offsets disagree. */
    if (change.code == CODE_CHANGED && was->record_count > 0 && !review->matching.two_builds)
      change.code = CODE_UNKNOWN;
    change.renamed = match != MATCH_NAME && !name_is_other_local_form(was->name, now->name);
  }
  review->any_selected |= change.selected;
  *ARRAY_PUSH(review->changes) = change;
}

static void list_changes(struct review *review) {
  const struct matching *matching = &review->matching;
  for (uint32_t f = 0; f < matching->profiles[NEW]->function_count; f++)
    add_change(review, matching->partners[NEW][f].function, f, matching->partners[NEW][f].kind);
  for (uint32_t f = 0; f < matching->profiles[OLD]->function_count; f++)
    if (matching->partners[OLD][f].kind == MATCH_NONE)
      add_change(review, f, NO_FUNCTION, MATCH_NONE);
  for (size_t i = 0; i < review->changes.count; i++) {
    struct change *change = &review->changes.items[i];
    for (enum side side = OLD; side < SIDES; side++)
      change->shares[side] = share_of(change->weights[side], review->totals[side]);
    review->function_overlap += overlap_of(change->weights, review->totals);
  }
}

static void compare_code(void *context, size_t job, unsigned thread) {
  (void)thread;
  const struct review *review = context;
  struct change *change = &review->changes.items[job];
  const struct cfg *old = binaries_cfg(review->binaries, OLD, change->functions[OLD]);
  const struct cfg *new = binaries_cfg(review->binaries, NEW, change->functions[NEW]);
  if (!old || !new)
    return;
  enum code_likeness likeness = code_compare(&review->binaries->matching, old, new);
  change->code = likeness == CODE_IDENTICAL ? CODE_SAME : CODE_CHANGED;
  change->same_opcodes = likeness != CODE_OTHER;
}

static enum fit fit_of(const struct locator *locator, uint32_t function) {
  struct function_counts counts;
  enum fit fit = locate_function(locator, function, &counts) ? FIT_OK : counts.fit;
  function_counts_free(&counts);
  return fit;
}

/* With one binary, a function has changed if its counts fit on that side and are stale on the
 * other. */
static void compare_fits(struct review *review, enum side side) {
  const struct side_binary *own = &review->binaries->sides[side];
  enum side other_side = side == OLD ? NEW : OLD;
  if (!own->binary || match_same_build_id(&review->matching))
    return;
  struct locator other;
  locator_init(&other, review->matching.profiles[other_side], own->binary);
  for (size_t i = 0; i < review->changes.count; i++) {
    struct change *change = &review->changes.items[i];
    if (change->match == MATCH_NAME && change->code != CODE_CHANGED &&
        fit_of(&other, change->functions[other_side]) == FIT_STALE &&
        fit_of(&own->locator, change->functions[side]) == FIT_OK)
      change->code = CODE_CHANGED;
  }
  locator_free(&other);
}

static void test_scale_of_edges(struct review *review, struct scale_test *scale) {
  const struct matching *matching = &review->matching;
  struct edge_comparison edges = {0};
  for (size_t i = 0; i < review->changes.count && !scale->failed; i++) {
    const struct change *change = &review->changes.items[i];
    const struct function *old = change_function(review, change, OLD);
    const struct function *new = change_function(review, change, NEW);
    scale->failed = !old || !new || change->renamed || change->code == CODE_CHANGED;
    if (scale->failed)
      break;
    edges_compare(&edges, matching, old, new, change->code);
    scale_add_functions(scale, matching, old, new, &edges);
  }
  free(edges.edges.items);
  if (!scale->failed) {
    scale_add_outside_records(scale, matching);
    review->only_outside_records_differ = scale->failed;
  }
}

/* fdata also names functions that are only called, so those without weight say nothing. */
static void test_scale_of_weights(struct review *review, struct scale_test *scale) {
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    scale_add_counts(scale, change->weights[OLD], change->weights[NEW]);
    scale->failed |= change->code == CODE_CHANGED || change->renamed;
  }
  /* Against an empty file, anything at all is a difference. */
  for (enum side side = OLD; side < SIDES; side++)
    if (review->matching.profiles[side]->header.format == FORMAT_EMPTY)
      scale->failed |= review->changes.count > 0;
  /* With binaries, the edges of two formats compare too. */
  scale->failed |= review->flips.count > 0;
}

static bool listings_equal(const struct review *review) {
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (change->match != MATCH_NAME ||
        !listing_equal(change_function(review, change, OLD), change_function(review, change, NEW)))
      return false;
  }
  return true;
}

static bool differs(const struct review *review, const struct scale_test *scale) {
  if (review->matching.profiles[OLD]->header.format != FORMAT_DUMP)
    return scale->failed;
  /* A listing has counts that the model lacks, and lacks the edges through padding. */
  bool only_scaled = !scale->failed && scale->factor[OLD] != scale->factor[NEW];
  return !only_scaled && !listings_equal(review);
}

/* Sums of shares miss 1 by rounding; and without counts there are no shares. */
static void settle_overlap(const struct review *review, double *overlap) {
  if (review->totals[OLD] == 0 || review->totals[NEW] == 0 || review->mixes_kinds)
    *overlap = NAN;
  else if (!isnan(*overlap) && (!review->differs || *overlap > 1 - 1e-12))
    *overlap = 1;
}

static int compare_hottest_first(const void *left, const void *right) {
  const struct change *a = left, *b = right;
  if (change_larger_share(a) != change_larger_share(b))
    return COMPARE(change_larger_share(b), change_larger_share(a));
  if (a->functions[NEW] != b->functions[NEW])
    return COMPARE(a->functions[NEW], b->functions[NEW]);
  return COMPARE(a->functions[OLD], b->functions[OLD]);
}

bool compare_profiles(struct review *review, const struct settings *settings,
                      struct profile *const profiles[SIDES], struct binaries *binaries,
                      struct error *err) {
  for (enum side side = OLD; side < SIDES && settings->weight == WEIGHT_INSTRUCTIONS; side++)
    if (!instructions_known(profiles[side], settings->sides[side].title, err))
      return false;
  *review = (struct review){settings, binaries, match_functions(profiles[OLD], profiles[NEW])};
  const struct header *was = &profiles[OLD]->header, *now = &profiles[NEW]->header;
  review->mixes_kinds =
      was->samples != now->samples && was->format != FORMAT_EMPTY && now->format != FORMAT_EMPTY;
  if (binaries_both(binaries))
    binaries_match(binaries, &review->matching, settings->threads);
  list_changes(review);
  size_t count = review->changes.count;
  if (binaries_both(binaries))
    threads_run(threads_for(settings->threads, count), count, compare_code, review);
  else
    compare_fits(review, binaries->sides[OLD].binary ? OLD : NEW);
  edges_measure(review);
  struct scale_test scale = {0};
  (edges_comparable(&review->matching) ? test_scale_of_edges : test_scale_of_weights)(review,
                                                                                      &scale);
  review->differs = review->mixes_kinds || differs(review, &scale);
  settle_overlap(review, &review->function_overlap);
  settle_overlap(review, &review->edge_overlap);
  sort(review->changes.items, review->changes.count, sizeof(struct change), compare_hottest_first);
  verdicts_reach(review);
  coverage_measure(review);
  return true;
}
