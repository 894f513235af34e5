/* What the steps of estimate_counts() share. Private to this folder. */
#ifndef MERGE_CARRY_ESTIMATOR_H
#define MERGE_CARRY_ESTIMATOR_H
#include "base/count.h"
#include "match/code/blocks.h"
#include "merge/carry/old_counts.h"

/* Probabilities are finer than scores, since a loop's trip count hangs on them: this is 1. */
enum { ALWAYS = 1 << 24 };

/* Trust is from 0 to CERTAIN. */
struct unit_wish {
  int64_t share;                /* Of the old counts. */
  int64_t count;                /* The estimate so far. */
  uint32_t trust, branch_trust; /* In the share, and in the probabilities of its links. */
};

struct link_wish {
  uint32_t probability, miss_rate; /* Up to ALWAYS. */
  int64_t count;
};

struct estimator {
  const struct code_pairing *pairing;
  const struct units *units; /* The new ones. */
  const struct old_counts *old;
  int64_t *old_units; /* Their counts. */
  struct unit_wish *wishes;
  struct link_wish *links;
};

static inline int64_t part_of(int64_t count, uint64_t part, uint64_t whole) {
  return (int64_t)count_scale((uint64_t)count, part, whole);
}

/* How far a candidate speaks for its new unit, up to CERTAIN. An old unit of much the same code
 * that has no better partner does so in full: it is another copy, as in a loop that is no longer
 * unrolled. */
static inline uint64_t candidate_say(const struct estimator *self, const struct candidates *list,
                                     const struct candidate *pair) {
  enum { STEEPNESS = 12, COPY_LIKENESS = 2400, COPY_SCORE = 1700 };
  bool is_copy = pair->likeness >= COPY_LIKENESS &&
                 pair->likeness >= list->items[0].likeness * 3 / 4 &&
                 pair->score >= self->pairing->best_scores[pair->old] && pair->score >= COPY_SCORE;
  return is_copy ? CERTAIN : nearness(pair->score, list->items[0].score, STEEPNESS);
}

/* `from` at a weight of 0, and `to` at CERTAIN. */
static inline int64_t blend(int64_t from, int64_t to, uint32_t weight) {
  return (from * (CERTAIN - weight) + to * weight + CERTAIN / 2) / CERTAIN;
}
#endif
