/* Turns shares and overlaps into words such as "grew" and "same workload", by the thresholds below.
 * A function's share also moves when other functions change, so its count is consulted too. */
#include "diff/compare/verdicts.h"

#include <math.h>

/* A share must move by this much, and by this part of itself, to count as moved. */
static const double LEAST_MOVE = 0.0005, LEAST_RELATIVE_MOVE = 0.01;
/* A function is hot from this share, and cold in a profile where it has a tenth of that heat. */
static const double HOT_SHARE = 0.005, COLD_FACTOR = 0.1;
/* A diluted function has kept at least this part of its count. */
static const double KEPT_COUNT = 0.75;
/* Overlaps from which a workload is the same. Changed code moves weight by itself. */
static const double SAME_WORKLOAD = 0.9, SAME_WORKLOAD_IN_CHANGED_CODE = 0.8;

/* Fewer functions than this do not tell how long a run was. */
enum { RUN_WITNESSES = 8 };

/* How much longer the new run was: the median growth of the functions that ran in both. */
static double typical_growth(const struct review *review) {
  ARRAY(double) ratios = {0};
  for (size_t i = 0; i < review->changes.count; i++) {
    const uint64_t *weights = review->changes.items[i].weights;
    if (weights[OLD] && weights[NEW])
      *ARRAY_PUSH(ratios) = (double)weights[NEW] / (double)weights[OLD];
  }
  sort(ratios.items, ratios.count, sizeof *ratios.items, compare_doubles);
  double median = ratios.count ? ratios.items[(ratios.count - 1) / 2] : 1;
  free(ratios.items);
  return median;
}

/* Its count held up, also against the length of the run, and the total's growth explains most of
 * the fall in its share. */
static bool is_diluted(const struct change *change, double run_growth) {
  double growth = (double)change->weights[NEW] / (double)change->weights[OLD];
  double kept = growth / MAX(run_growth, 1);
  return kept >= KEPT_COUNT && change->shares[NEW] / change->shares[OLD] < pow(MIN(kept, 1), 3);
}

static bool count_held_steady(const struct review *review, const struct change *change,
                              double run_growth) {
  double was = (double)change->weights[OLD], now = (double)change->weights[NEW];
  return fabs(now - was) < LEAST_RELATIVE_MOVE * was ||
         (review->paired.count >= RUN_WITNESSES &&
          fabs(now / run_growth - was) < LEAST_RELATIVE_MOVE * was);
}

static enum trend find_trend(const struct change *change, double run_growth) {
  double was = change->shares[OLD], now = change->shares[NEW];
  if (fabs(now - was) < MAX(LEAST_MOVE, LEAST_RELATIVE_MOVE * change_larger_share(change)))
    return TREND_STEADY;
  if (change->held_steady)
    return now > was ? TREND_STEADY : TREND_DILUTED;
  bool drastic = change_larger_share(change) >= HOT_SHARE &&
                 MIN(was, now) <= COLD_FACTOR * change_larger_share(change);
  if (now > was)
    return drastic ? TREND_HOT : TREND_GREW;
  if (is_diluted(change, run_growth))
    return TREND_DILUTED;
  return drastic ? TREND_COLD : TREND_SHRANK;
}

static void count_in(struct function_group *group, const struct change *change) {
  group->count++;
  for (enum side side = OLD; side < SIDES; side++)
    group->shares[side] = MIN(group->shares[side] + change->shares[side], 1);
}

static void count_change(struct review *review, const struct change *change) {
  enum side side = change_side(change);
  if (change->match != MATCH_NONE)
    count_in(&review->paired, change);
  /* fdata also names functions that are only called. */
  else if (change_larger_share(change) > 0 || profile_has_blocks(review->matching.profiles[side]))
    count_in(&review->unpaired[side], change);
  if (change->code == CODE_CHANGED)
    count_in(&review->changed, change);
}

/* Offsets miss an edit to a small function. A rename hints at one, but is only a guess. */
static bool hints_at_new_build(const struct review *review) {
  for (size_t i = 0; i < review->changes.count && review->changed_is_bound; i++)
    if (review->changes.items[i].match == MATCH_SIMILAR)
      return true;
  return false;
}

static enum code_verdict judge_code(const struct review *review) {
  if (review->changed.count > 0 ||
      (review->matching.other_code && !binaries_both(review->binaries)))
    return CODE_CHANGED;
  if (hints_at_new_build(review))
    return CODE_UNKNOWN;
  for (size_t i = 0; i < review->changes.count; i++)
    if (review->changes.items[i].code == CODE_SAME)
      return CODE_SAME;
  return match_same_build_id(&review->matching) ? CODE_SAME : CODE_UNKNOWN;
}

static enum workload judge_workload(const struct review *review) {
  if (isnan(review->function_overlap))
    return WORKLOAD_UNKNOWN;
  bool same =
      review->function_overlap >= (review->code == CODE_CHANGED || hints_at_new_build(review)
                                       ? SAME_WORKLOAD_IN_CHANGED_CODE
                                       : SAME_WORKLOAD);
  if (!same)
    return WORKLOAD_DIFFERENT;
  if (review->code != CODE_CHANGED && review->edge_overlap < SAME_WORKLOAD)
    return review->code == CODE_SAME ? WORKLOAD_DIFFERENT : WORKLOAD_UNKNOWN;
  return WORKLOAD_SAME;
}

void verdicts_reach(struct review *review) {
  double run_growth = typical_growth(review);
  for (size_t i = 0; i < review->changes.count; i++)
    count_change(review, &review->changes.items[i]);
  for (size_t i = 0; i < review->changes.count; i++) {
    struct change *change = &review->changes.items[i];
    change->held_steady = count_held_steady(review, change, run_growth);
    change->trend = review->mixes_kinds ? TREND_STEADY : find_trend(change, run_growth);
  }
  review->changed_is_bound =
      !review->matching.hashes_comparable && !binaries_both(review->binaries);
  review->code = judge_code(review);
  review->workload = judge_workload(review);
}
