/* The functions that only the target has are indexed by their instructions. Those most like the
 * lost blocks are paired with them as a partner would be. If several do about as well, as the
 * instances of one template will, all get a share: to lay out a function that does not run costs
 * far less than to miss the one that does. */
#include "merge/carry/moved.h"

#include "base/count.h"
#include "base/threads.h"
#include "match/code/features.h"

enum { NOMINEES = 32, FEW_NOMINEES = 4, MOST_VOTES = 400 };
/* A nominee is tried if it has this likeness, and so many 16ths of the best one's. */
enum { LEAST_LIKENESS = 600, LEAST_SIXTEENTHS = 8 };
/* Fewer lost instructions would be found anywhere. */
enum { LEAST_INSTRUCTIONS = 30 };
/* The best trial needs this mean score. The share of the others falls so steeply behind it. */
enum { LEAST_SCORE = 2400, STEEPNESS = 16 };

struct trial {
  const struct remainder *remainder;
  uint32_t new;
  struct carried_function result;
};

struct finder {
  const struct source *source;
  ARRAY(struct trial) trials;
};

static void add_bag(struct bags *bags, enum side side, const key_list *keys) {
  for (size_t i = 0; i < keys->count; i++)
    bags_add(bags, side, keys->items[i], 4);
  bags_close(bags, side);
}

/* Bags nominate among their old side, so that holds the new functions here. */
static void nominate(struct finder *self, const struct remainder *remainders, size_t count,
                     const bool *counted) {
  const struct binary_matching *matching = &self->source->matching;
  struct bags bags = {0};
  ARRAY(uint32_t) strangers = {0};
  for (uint32_t f = 0; f < matching->binaries[NEW]->functions.count; f++)
    if (matching->partners[NEW][f] == NO_FUNCTION && !counted[f] &&
        matching->new_code[f].count > 0) {
      *ARRAY_PUSH(strangers) = f;
      add_bag(&bags, OLD, &matching->new_code[f]);
    }
  for (size_t r = 0; r < count; r++) {
    key_list keys = {0};
    describe_function(matching, OLD, remainders[r].old, remainders[r].lost->blocks, &keys);
    keys.count = keys.count < LEAST_INSTRUCTIONS ? 0 : keys.count;
    add_bag(&bags, NEW, &keys);
    free(keys.items);
  }
  bags_weigh(&bags);
  for (uint32_t r = 0; r < count && strangers.count > 0; r++) {
    uint32_t nominees[NOMINEES];
    bags_choose(&bags, r);
    size_t found = bags_nominate(&bags, nominees, remainders[r].is_heavy ? NOMINEES : FEW_NOMINEES,
                                 MOST_VOTES);
    uint32_t best = 0;
    for (size_t i = 0; i < found; i++)
      best = MAX(best, bags_likeness(&bags, nominees[i]));
    for (size_t i = 0; i < found; i++)
      if (bags_likeness(&bags, nominees[i]) >= MAX(LEAST_LIKENESS, best * LEAST_SIXTEENTHS / 16))
        *ARRAY_PUSH(self->trials) = (struct trial){&remainders[r], strangers.items[nominees[i]]};
  }
  free(strangers.items);
  bags_free(&bags);
}

static void run_trial(void *context, size_t index, unsigned thread) {
  (void)thread;
  const struct finder *self = context;
  struct trial *trial = &self->trials.items[index];
  estimate_function(self->source, trial->remainder->old, trial->new, trial->remainder->lost,
                    &trial->result);
}

static void share_out(struct remainder *remainder, struct trial *first, struct trial *end) {
  uint32_t best = 0;
  uint64_t total = 0;
  for (const struct trial *trial = first; trial < end; trial++)
    best = MAX(best, trial->result.score);
  for (const struct trial *trial = first; trial < end && best >= LEAST_SCORE; trial++)
    total += nearness(trial->result.score, best, STEEPNESS);
  for (struct trial *trial = first; trial < end; trial++) {
    uint64_t part = total ? nearness(trial->result.score, best, STEEPNESS) : 0;
    remainder->found = MAX(remainder->found, part ? trial->result.matched : 0);
    for (size_t i = 0; part > 0 && i < trial->result.records.count; i++) {
      struct carried_record record = trial->result.records.items[i];
      record.count = count_scale(record.count, part, total);
      record.mispredictions = count_scale(record.mispredictions, part, total);
      if (record.count > 0)
        *ARRAY_PUSH(remainder->records) = record;
    }
    carried_function_free(&trial->result);
  }
}

void find_moved_code(const struct source *source, struct remainder *remainders, size_t count,
                     const bool *counted, unsigned threads) {
  if (count == 0)
    return;
  struct finder self = {source};
  nominate(&self, remainders, count, counted);
  struct trial *trials = self.trials.items;
  threads_run(threads_for(threads, self.trials.count), self.trials.count, run_trial, &self);
  for (size_t first = 0, end = 0; trials && first < self.trials.count; first = end) {
    while (end < self.trials.count && trials[end].remainder == trials[first].remainder)
      end++;
    share_out(&remainders[trials[first].remainder - remainders], trials + first, trials + end);
  }
  free(trials);
}
