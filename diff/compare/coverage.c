/* An old profile can fail new code in two ways. BOLT drops it for a function whose name or code
 * changed, which lowers `still_valid`. Or the old run hardly ran a function that is hot now, which
 * lowers `coverage`. The first goes by BOLT's own rules for names; the second follows renames. */
#include "diff/compare/coverage.h"

#include "match/overlap.h"

#include <math.h>

/* Merely having run is too weak a test: start-up touches nearly everything. */
static const double COVERED_FROM = 0.01;
/* Below either of these the report says to refresh the profile. */
static const double ENOUGH_VALID = 0.95, ENOUGH_COVERAGE = 0.9;

static bool bolt_pairs_names(const char *old, const char *new) {
  size_t length = name_lto_length(old);
  return strcmp(old, new) == 0 || name_is_other_local_form(old, new) ||
         (length > 0 && length == name_lto_length(new) && memcmp(old, new, length) == 0);
}

static void judge_validity(struct review *review, struct change *change) {
  const struct function *old = change_function(review, change, OLD);
  const struct function *new = change_function(review, change, NEW);
  change->still_valid = change->code != CODE_CHANGED && bolt_pairs_names(old->name, new->name);
  bool is_proven = match_same_build_id(&review->matching) ||
                   (review->matching.hashes_comparable && change->code == CODE_SAME);
  review->still_valid_is_bound |= change->still_valid && !is_proven && change->weights[NEW] > 0;
}

/* A function without branches or calls has no weight, and yet takes samples. */
static double old_share(const struct review *review, const struct change *change) {
  uint64_t exec_count = change_function(review, change, OLD)->exec_count;
  return review->mixes_kinds ? MAX(change->shares[OLD], share_of(exec_count, review->totals[OLD]))
                             : change->shares[OLD];
}

static enum refresh advise(const struct review *review) {
  if (review->still_valid < ENOUGH_VALID)
    return REFRESH_STALE;
  if (review->coverage < ENOUGH_COVERAGE)
    return REFRESH_UNCOVERED;
  return isnan(review->coverage) || review->still_valid_is_bound ? REFRESH_UNKNOWN : REFRESH_NO;
}

void coverage_measure(struct review *review) {
  double valid = 0, covered = 0, total = 0;
  for (size_t i = 0; i < review->changes.count; i++) {
    struct change *change = &review->changes.items[i];
    if (change->match != MATCH_NONE) {
      judge_validity(review, change);
      change->covered = old_share(review, change) >= COVERED_FROM * change->shares[NEW];
    }
    double weight = (double)change->weights[NEW];
    valid += change->still_valid ? weight : 0;
    covered += change->covered ? weight : 0;
    total += weight;
  }
  review->still_valid = total > 0 ? valid / total : NAN;
  review->coverage = total > 0 ? covered / total : NAN;
  review->refresh = advise(review);
}
