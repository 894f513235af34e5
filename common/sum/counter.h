/* The one counter under the three sums: a pair of counts, such as a branch's count and its
 * mispredictions. Whole weights add to the pair itself. Fractional ones add to a pair of
 * `fine_count`s, which a sum keeps aside and only once it meets such a weight; `fine` is NULL until
 * then. */
#ifndef SUM_COUNTER_H
#define SUM_COUNTER_H
#include "base/count.h"
#include "base/memory.h"

/* The fine pairs of counters that are numbered from 0. Zero is empty. */
typedef ARRAY(fine_count) fine_pairs;

static inline fine_count *fine_pair_find(const fine_pairs *pairs, size_t counter) {
  return 2 * counter < pairs->count ? &pairs->items[2 * counter] : NULL;
}

/* The same, but makes room for it if `needed`. */
static inline fine_count *fine_pair_get(fine_pairs *pairs, size_t counter, bool needed) {
  if (needed)
    ARRAY_EXTEND(*pairs, 2 * counter + 2);
  return needed ? &pairs->items[2 * counter] : NULL;
}

static inline __attribute__((always_inline)) void
counter_add(uint64_t counts[2], fine_count *fine, const uint64_t added[2], struct weight weight) {
  for (int i = 0; i < 2; i++) {
    if (fine && weight_is_fractional(weight))
      fine[i] = fine_add(fine[i], weight_apply(weight, added[i]));
    else
      counts[i] = count_add(counts[i], count_multiply(added[i], weight.whole));
  }
}

/* Adds the fine pair `added`, which may be NULL, to that of a counter. */
static inline void counter_add_fine(fine_pairs *pairs, size_t counter, const fine_count *added) {
  fine_count *fine = fine_pair_get(pairs, counter, added != NULL);
  for (int i = 0; added && i < 2; i++)
    fine[i] = fine_add(fine[i], added[i]);
}

/* The product must stay below COUNT_MAX. */
static inline void counter_multiply(uint64_t counts[2], fine_count *fine, uint64_t factor) {
  for (int i = 0; i < 2; i++) {
    if (fine)
      fine[i] = count_exact(counts[i], fine[i]) * factor;
    counts[i] = fine ? 0 : counts[i] * factor;
  }
}

/* Rounds the fine pair into `counts`. False if weights have worn the counter down to nothing. It is
 * then left out: BOLT would take its function for profiled, and a rolling profile never shrink. */
static inline bool counter_round(uint64_t counts[2], const fine_count *fine, bool *saturated) {
  if (!fine && (counts[0] | counts[1]) <= COUNT_MAX)
    return true;
  for (int i = 0; i < 2; i++)
    counts[i] = count_round(counts[i], fine ? fine[i] : 0, saturated);
  return counts[0] || counts[1] || !fine || !(fine[0] | fine[1]);
}
#endif
