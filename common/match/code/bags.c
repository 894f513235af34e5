#include "match/code/bags.h"

#include "match/keys.h"

/* A feature that the other side lacks altogether comes of an edit. It says less against a pair than
 * one that points to another item. */
enum { ONE_SIDED_DIVISOR = 2 };

static uint32_t intern(struct bags *bags, uint64_t key, uint32_t weight) {
  struct index_probe probe = index_probe(&bags->by_key, key);
  for (uint32_t id; (id = index_next(&bags->by_key, &probe)) != INDEX_NONE;)
    if (bags->features.items[id].key == key)
      return id;
  uint32_t id = (uint32_t)bags->features.count;
  index_insert(&bags->by_key, &probe, id);
  *ARRAY_PUSH(bags->features) = (struct bag_feature){key, weight};
  return id;
}

void bags_add(struct bags *bags, enum side side, uint64_t key, uint32_t weight) {
  uint32_t id = intern(bags, key, weight);
  uint32_t bag = (uint32_t)(bags->bags[OLD].count + bags->bags[NEW].count) + 1;
  struct bag_feature *feature = &bags->features.items[id];
  feature->repeats = feature->last_bag == bag ? feature->repeats + 1 : 0;
  feature->last_bag = bag;
  if (feature->repeats > 0)
    id = intern(bags, keys_join(key, feature->repeats), (weight + 1) / 2);
  bags->features.items[id].holders[side]++;
  *ARRAY_PUSH(bags->contents[side]) = id;
}

void bags_close(struct bags *bags, enum side side) {
  *ARRAY_PUSH(bags->bags[side]) = (struct bag){(uint32_t)bags->contents[side].count};
}

static uint32_t bag_start(const struct bags *bags, enum side side, uint32_t item) {
  return item ? bags->bags[side].items[item - 1].end : 0;
}

/* log2 in quarters, by straight lines between the powers of two. `value` is not 0. */
static uint32_t quarter_log(uint64_t value) {
  uint32_t whole = 63 - (uint32_t)__builtin_clzll(value);
  return 4 * whole + (uint32_t)((value << 2 >> whole) & 3);
}

void bags_weigh(struct bags *bags) {
  uint32_t items = quarter_log(2 * (bags->bags[OLD].count + bags->bags[NEW].count) + 1), end = 0;
  for (size_t i = 0; i < bags->features.count; i++) {
    struct bag_feature *feature = &bags->features.items[i];
    feature->weight *= items - quarter_log(MAX(feature->holders[OLD] + feature->holders[NEW], 2));
    if (!feature->holders[OLD] || !feature->holders[NEW])
      feature->weight /= ONE_SIDED_DIVISOR;
    feature->first_holder = end += feature->holders[OLD];
  }
  bags->old_holders = allocate(end, sizeof *bags->old_holders);
  for (enum side side = OLD; side < SIDES; side++)
    for (uint32_t item = (uint32_t)bags->bags[side].count; item-- > 0;) {
      struct bag *bag = &bags->bags[side].items[item];
      for (uint32_t i = bag_start(bags, side, item); i < bag->end; i++) {
        struct bag_feature *feature = &bags->features.items[bags->contents[side].items[i]];
        bag->weight += feature->weight;
        if (side == OLD)
          bags->old_holders[--feature->first_holder] = item;
      }
    }
  bags->shared = allocate(bags->features.count, sizeof *bags->shared);
  bags->votes = allocate(bags->bags[OLD].count, sizeof *bags->votes);
}

void bags_free(struct bags *bags) {
  free(bags->features.items);
  index_free(&bags->by_key);
  for (enum side side = OLD; side < SIDES; side++) {
    free(bags->bags[side].items);
    free(bags->contents[side].items);
  }
  free(bags->old_holders);
  free(bags->shared);
  free(bags->votes);
  free(bags->voted.items);
  *bags = (struct bags){0};
}

void bags_choose(struct bags *bags, uint32_t new) {
  const uint32_t *contents = bags->contents[NEW].items;
  const struct bag *all = bags->bags[NEW].items;
  for (uint32_t i = bag_start(bags, NEW, bags->chosen); i < all[bags->chosen].end; i++)
    bags->shared[contents[i]] = 0;
  for (uint32_t i = bag_start(bags, NEW, new); i < all[new].end; i++)
    bags->shared[contents[i]] = bags->features.items[contents[i]].weight;
  bags->chosen = new;
}

uint32_t bags_likeness(const struct bags *bags, uint32_t old) {
  const struct bag *bag = &bags->bags[OLD].items[old];
  uint64_t shared = 0, total = bag->weight + bags->bags[NEW].items[bags->chosen].weight;
  for (uint32_t i = bag_start(bags, OLD, old); i < bag->end; i++)
    shared += bags->shared[bags->contents[OLD].items[i]];
  return total ? (uint32_t)(2 * shared * CERTAIN / total) : 0;
}

/* Where a feature has many holders, those at about the chosen item's place get the votes. */
static void vote(struct bags *bags, const struct bag_feature *feature, uint32_t most_votes) {
  const uint32_t *holders = bags->old_holders + feature->first_holder;
  uint32_t first = 0, count = feature->holders[OLD];
  if (count > most_votes) {
    uint64_t place = (uint64_t)bags->chosen * bags->bags[OLD].count / bags->bags[NEW].count;
    for (uint32_t end = count - most_votes; first < end;) {
      uint32_t middle = first + (end - first) / 2;
      if (holders[middle + most_votes / 2] < place)
        first = middle + 1;
      else
        end = middle;
    }
    count = most_votes;
  }
  for (uint32_t i = first; i < first + count; i++) {
    if (bags->votes[holders[i]] == 0)
      *ARRAY_PUSH(bags->voted) = holders[i];
    bags->votes[holders[i]] += feature->weight + 1;
  }
}

size_t bags_nominate(struct bags *bags, uint32_t *nominees, size_t room, uint32_t most_votes) {
  const struct bag *bag = &bags->bags[NEW].items[bags->chosen];
  bags->voted.count = 0;
  for (uint32_t i = bag_start(bags, NEW, bags->chosen); i < bag->end; i++)
    vote(bags, &bags->features.items[bags->contents[NEW].items[i]], most_votes);
  size_t count = 0;
  for (size_t i = 0; i < bags->voted.count; i++) {
    uint32_t old = bags->voted.items[i], *votes = bags->votes;
    votes[old] = (uint32_t)((uint64_t)votes[old] * CERTAIN /
                            (1 + bag->weight + bags->bags[OLD].items[old].weight));
    size_t at = count < room ? count++ : room;
    for (; at > 0 && votes[nominees[at - 1]] < votes[old]; at--)
      if (at < room)
        nominees[at] = nominees[at - 1];
    if (at < room)
      nominees[at] = old;
  }
  for (size_t i = 0; i < bags->voted.count; i++)
    bags->votes[bags->voted.items[i]] = 0;
  return count;
}
