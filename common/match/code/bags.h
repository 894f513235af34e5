/* Compares items of two sides, blocks or functions, as bags of features. Rare features weigh more.
 * All in integers, so that every processor gives the same answer. */
#ifndef MATCH_CODE_BAGS_H
#define MATCH_CODE_BAGS_H
#include "base/index.h"
#include "base/memory.h"
#include "match/matching.h"

/* The scale of likenesses, scores and probabilities: this is 1. */
enum { CERTAIN = 1 << 12 };

/* (score / best) to a power: CERTAIN for a score that equals the best, and steeply less below it.
 */
static inline uint64_t nearness(uint32_t score, uint32_t best, int power) {
  uint32_t value = CERTAIN;
  for (uint32_t factor = score * CERTAIN / best; power > 0; power /= 2) {
    value = power % 2 ? value * factor / CERTAIN : value;
    factor = factor * factor / CERTAIN;
  }
  return value;
}

struct bag_feature {
  uint64_t key;
  uint32_t weight, holders[SIDES];
  uint32_t last_bag, repeats; /* While bags are filled. */
  uint32_t first_holder;      /* Where the old items that have it start in `old_holders`. */
};

struct bag {
  uint32_t end; /* Of its features in `contents`. */
  uint64_t weight;
};

/* Zero is empty. Fill the bags one by one, call bags_weigh(), then ask. */
struct bags {
  ARRAY(struct bag_feature) features;
  struct index by_key;
  ARRAY(struct bag) bags[SIDES];
  ARRAY(uint32_t) contents[SIDES];
  uint32_t *old_holders;

  uint32_t chosen;  /* The new item of bags_choose(). */
  uint32_t *shared; /* By feature: its weight if that item has it, else 0. */
  uint32_t *votes;  /* By old item. */
  ARRAY(uint32_t) voted;
};

/* Adds a feature to the side's next bag. The same key again is a further feature. */
void bags_add(struct bags *bags, enum side side, uint64_t key, uint32_t weight);
/* Ends that bag. Items are numbered from 0 on each side. */
void bags_close(struct bags *bags, enum side side);
void bags_weigh(struct bags *bags);
void bags_free(struct bags *bags);

/* Selects the new item that the next two functions are about. */
void bags_choose(struct bags *bags, uint32_t new);
/* The share of their weight that it and an old item have in common, from 0 to CERTAIN. */
uint32_t bags_likeness(const struct bags *bags, uint32_t old);
/* Stores up to `room` old items that share the most of its rare features; returns how many. Of the
 * holders of one feature only `most_votes` get its vote, which keeps the work linear. */
size_t bags_nominate(struct bags *bags, uint32_t *nominees, size_t room, uint32_t most_votes);
#endif
