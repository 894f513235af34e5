/* An old profile can fail new code in two ways. BOLT drops it for a function whose name or code
 * changed, which lowers `still_valid`. Or the old run hardly ran a function that is hot now, which
 * lowers `coverage`. The first goes by BOLT's own rules for names; the second follows renames. */
#include "diff/compare/coverage.h"

#include "base/threads.h"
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

struct fitting {
  struct locator locator;
  bool *fits; /* By the old profile's function. */
};

static void try_function(void *context, size_t function, unsigned thread) {
  (void)thread;
  struct fitting *fitting = context;
  struct function_counts counts;
  fitting->fits[function] = locate_function(&fitting->locator, (uint32_t)function, &counts) ||
                            counts.fit == FIT_UNDECODED;
  function_counts_free(&counts);
}

/* For each function of the new binary: whether the old profile has counts that fit it, under a name
 * that BOLT would find. NULL without that binary. The caller frees the array. */
static bool *find_fitting(const struct review *review) {
  const struct binary *binary = review->binaries->sides[NEW].binary;
  const struct profile *old = review->matching.profiles[OLD];
  if (!binary)
    return NULL;
  struct fitting fitting = {.fits = allocate(old->function_count, sizeof(bool))};
  locator_init(&fitting.locator, old, binary);
  threads_run(threads_for(review->settings->threads, old->function_count), old->function_count,
              try_function, &fitting);
  bool *by_code = allocate(binary->functions.count, sizeof *by_code);
  for (uint32_t f = 0; f < old->function_count; f++)
    if (fitting.fits[f])
      by_code[fitting.locator.functions[f]] = true;
  locator_free(&fitting.locator);
  free(fitting.fits);
  return by_code;
}

/* Other registers change the lengths of instructions, and not the hash. BOLT then misses the calls
 * at their old offsets. A call that lies less than its own length from an old one has moved. */
static bool calls_moved(const struct function *old, const struct function *new) {
  enum { CALL_LENGTH = 4 };
  for (uint32_t b = 0; b < old->block_count; b++) {
    const struct block *was = &old->blocks[b], *now = function_find_block(new, was->id);
    for (uint32_t o = 0, n = 0; now && o < was->call_count && n < now->call_count;) {
      uint32_t from = was->calls[o].offset, to = now->calls[n].offset;
      if (from != to && MAX(from, to) - MIN(from, to) < CALL_LENGTH)
        return true;
      while (from <= to && o < was->call_count && was->calls[o].offset == from)
        o++;
      while (to <= from && n < now->call_count && now->calls[n].offset == to)
        n++;
    }
  }
  return false;
}

/* True if the verdict is proven, and not only free of contradiction. */
static bool judge_validity(const struct review *review, struct change *change,
                           const bool *fitting) {
  const struct matching *matching = &review->matching;
  const struct function *old = change_function(review, change, OLD);
  const struct function *new = change_function(review, change, NEW);
  uint32_t code = fitting ? review->binaries->sides[NEW].locator.functions[change->functions[NEW]]
                          : NO_FUNCTION;
  const struct header *header = &matching->profiles[OLD]->header;
  change->still_valid =
      code != NO_FUNCTION ? fitting[code] : old && bolt_pairs_names(old->name, new->name);
  /* Of fdata's branches BOLT asks only that they fit. */
  if (code != NO_FUNCTION && header->format == FORMAT_FDATA && !header->samples)
    return true;
  if (!old) {
    change->still_valid = false;
  } else if (matching->hashes_comparable && old->hash && new->hash) {
    change->still_valid &=
        match_code_verdict(matching, old, new) == CODE_SAME && !calls_moved(old, new);
  } else {
    /* A hash in depth-first order outlasts a new layout of the blocks, which we take for an edit.
     */
    bool may_hash_alike = change->same_opcodes || (code != NO_FUNCTION && header->dfs_order);
    change->still_valid &= change->code != CODE_CHANGED || may_hash_alike;
    return change->same_opcodes || match_same_build_id(matching);
  }
  return true;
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
  bool *fitting = find_fitting(review);
  for (size_t i = 0; i < review->changes.count; i++) {
    struct change *change = &review->changes.items[i];
    if (change->functions[NEW] == NO_FUNCTION)
      continue;
    bool is_proven = judge_validity(review, change, fitting);
    review->still_valid_is_bound |= change->still_valid && !is_proven && change->weights[NEW] > 0;
    change->covered = change->match != MATCH_NONE &&
                      old_share(review, change) >= COVERED_FROM * change->shares[NEW];
    double weight = (double)change->weights[NEW];
    valid += change->still_valid ? weight : 0;
    covered += change->covered ? weight : 0;
    total += weight;
  }
  free(fitting);
  review->still_valid = total > 0 ? valid / total : NAN;
  review->coverage = total > 0 ? covered / total : NAN;
  review->refresh = advise(review);
}
