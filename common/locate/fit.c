#include "locate/fit.h"

#include "base/count.h"
#include "base/text.h"
#include "base/threads.h"

struct verdict {
  enum fit fit;
  char *reason;
  bool is_simple;
};

struct judging {
  struct locator locator;
  struct verdict *verdicts; /* For each of the profile's functions. */
};

static void judge(void *context, size_t function, unsigned thread) {
  (void)thread;
  struct judging *judging = context;
  if (judging->locator.profile->functions[function].weight == 0)
    return;
  struct function_counts counts;
  if (!locate_function(&judging->locator, (uint32_t)function, &counts))
    judging->verdicts[function] = (struct verdict){counts.fit, copy_string(counts.reason)};
  judging->verdicts[function].is_simple =
      counts.cfg && counts.cfg->is_simple &&
      !judging->locator.binary->functions.items[counts.cfg->function].is_stub;
  function_counts_free(&counts);
}

static int compare_misfits(const void *a, const void *b) {
  const struct misfit *left = a, *right = b;
  return left->weight != right->weight ? COMPARE(right->weight, left->weight)
                                       : COMPARE(left->function, right->function);
}

void profile_fit(const struct profile *profile, const struct binary *binary, unsigned threads,
                 struct profile_fit *fit) {
  struct judging judging = {.verdicts = allocate(profile->function_count, sizeof(struct verdict))};
  locator_init(&judging.locator, profile, binary);
  threads_run(threads_for(threads, profile->function_count), profile->function_count, judge,
              &judging);
  *fit = (struct profile_fit){profile->weight};
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct verdict verdict = judging.verdicts[f];
    uint64_t weight = profile->functions[f].weight, simple = verdict.is_simple ? weight : 0;
    fit->simple = count_add(fit->simple, simple);
    fit->simple_stale = count_add(fit->simple_stale, verdict.fit == FIT_STALE ? simple : 0);
    if (verdict.fit == FIT_OK)
      continue;
    uint64_t *part = verdict.fit == FIT_STALE     ? &fit->stale
                     : verdict.fit == FIT_MISSING ? &fit->missing
                                                  : &fit->undecoded;
    *part = count_add(*part, weight);
    const char *reason = arena_copy_string(&fit->arena, verdict.reason);
    *ARRAY_PUSH(fit->misfits) = (struct misfit){f, verdict.fit, weight, reason};
    free(verdict.reason);
  }
  sort(fit->misfits.items, fit->misfits.count, sizeof *fit->misfits.items, compare_misfits);
  free(judging.verdicts);
  locator_free(&judging.locator);
}

void profile_fit_free(struct profile_fit *fit) {
  free(fit->misfits.items);
  arena_free(&fit->arena);
  *fit = (struct profile_fit){0};
}
