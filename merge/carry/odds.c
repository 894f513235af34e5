/* A conditional branch takes its odds from the old branches that it may stand for. Those that ran
 * more often have more say, so every copy of a hot loop learns from it. A new branch and a switch
 * go by what their targets lack, and in the last resort by the compiler's own layout. */
#include "merge/carry/odds.h"

/* A candidate with less say counts only if no better one ran. */
enum { LEAST_SAY = 512 };
/* The old branches count from the first score on, and count alone from the second. */
enum { DOUBTFUL_SCORE = 1250, SURE_SCORE = 2000 };
/* The 16ths of its score that a branch keeps if it compares other things, or in another way. */
enum { SAME_FAMILY = 13, OTHER_FAMILY = 8 };
/* In 32nds: how often a branch is taken that goes to a fragment, on one value, backwards or
 * forwards. */
enum { TO_FRAGMENT = 1, ONE_VALUE = 7, BACKWARDS = 20, FORWARDS = 12, EVEN = 16 };
/* Beside a way into known code, one into new code is this much less likely: it is mostly a check.
 */
enum { NEW_CODE_DIVISOR = 12, TARGET_TRUST_FACTOR = 3 };

/* A pair that only its surroundings speak for is no evidence if the old unit has a better one. */
static uint32_t credit(const struct estimator *self, uint32_t n, const struct candidate *pair) {
  uint64_t unrivalled = nearness(pair->score, self->pairing->best_scores[pair->old], 2);
  struct decision new = self->units->list.items[n].decision,
                  old = self->pairing->units[OLD].list.items[pair->old].decision;
  uint32_t sixteenths = new.key == old.key         ? 16
                        : new.family == old.family ? SAME_FAMILY
                                                   : OTHER_FAMILY;
  return sixteenths *
         (uint32_t)blend((int64_t)(pair->score * unrivalled / CERTAIN), pair->score,
                         MIN(2U * pair->likeness, CERTAIN)) /
         16;
}

static void add_sides(struct link_count sides[2], const struct link_count old[2], uint64_t say,
                      uint32_t crossed) {
  int64_t weights[2] = {(int64_t)(say * (CERTAIN - crossed) / CERTAIN),
                        (int64_t)(say * crossed / CERTAIN)};
  for (int side = 0; side < 2; side++)
    for (int cross = 0; cross < 2; cross++) {
      sides[side].count += old[side ^ cross].count * weights[cross];
      sides[side].mispredictions += old[side ^ cross].mispredictions * weights[cross];
    }
}

/* Returns how far the result should count, up to CERTAIN. */
static uint32_t pool_branches(struct estimator *self, uint32_t n) {
  const struct candidates *list = &self->pairing->candidates[n];
  struct link_count sides[2] = {0};
  uint32_t best = DOUBTFUL_SCORE, *trust = &self->wishes[n].branch_trust;
  for (const struct candidate *pair = list->items; pair < list->items + list->count; pair++) {
    const struct body_node *end = unit_end(&self->pairing->units[OLD], pair->old);
    const struct link_count *old = self->old->links + end->first_link;
    uint64_t say = candidate_say(self, list, pair);
    if (sides[0].count + sides[1].count > 0 && say < LEAST_SAY)
      continue;
    if (end->link_count != 2 || old[0].count + old[1].count == 0)
      continue;
    add_sides(sides, old, say, pair->crossed);
    uint64_t clarity = (uint64_t)abs(2 * pair->crossed - CERTAIN);
    *trust = (uint32_t)MAX(*trust,
                           say * nearness(pair->score, CERTAIN, 2) * clarity / CERTAIN / CERTAIN);
    best = MAX(best, credit(self, n, pair));
  }
  uint64_t total = (uint64_t)(sides[0].count + sides[1].count);
  if (total == 0)
    return 0;
  struct link_wish *links = self->links + unit_end(self->units, n)->first_link;
  for (int side = 0; side < 2; side++) {
    uint64_t count = (uint64_t)sides[side].count, missed = (uint64_t)sides[side].mispredictions;
    links[side].probability = (uint32_t)count_scale(ALWAYS, count, total);
    links[side].miss_rate = (uint32_t)count_scale(ALWAYS, MIN(missed, count), MAX(count, 1));
  }
  uint32_t pooled = MIN(CERTAIN, (best - DOUBTFUL_SCORE) * CERTAIN / (SURE_SCORE - DOUBTFUL_SCORE));
  *trust = *trust * pooled / CERTAIN;
  return pooled;
}

/* A compiler lets the likelier side fall through, closes a loop with a branch backwards, and moves
 * what it thinks cold to a fragment. */
static int64_t layout_guess(const struct units *units, uint32_t n, uint32_t index) {
  const struct body *body = units->body;
  const struct body_node *end = unit_end(units, n);
  struct decision decision = units->list.items[n].decision;
  if (end->link_count != 2)
    return EVEN;
  const struct body_node *target = &body->nodes.items[body->links.items[end->first_link].to];
  int64_t taken = FORWARDS;
  if (target->part != end->part && body->parts.items[target->part].owner != target->part)
    taken = TO_FRAGMENT;
  else if (decision.is_rare)
    taken = decision.inverted ? 2 * EVEN - ONE_VALUE : ONE_VALUE;
  else if (target->part == end->part && target->block <= end->block)
    taken = BACKWARDS;
  return index == 0 ? taken : (int64_t)2 * EVEN - taken;
}

static uint32_t target_trust(const struct estimator *self, uint32_t unit) {
  return MIN(self->wishes[unit].trust * TARGET_TRUST_FACTOR, CERTAIN);
}

/* `explained` is, by unit, what the branches with known odds bring to it. `pooled` is how far the
 * probabilities that the links have already should count. */
static void follow_targets(struct estimator *self, uint32_t n, const int64_t *explained,
                           uint32_t pooled) {
  const struct body_node *end = unit_end(self->units, n);
  struct neighbours after = self->units->list.items[n].neighbours[FORWARD];
  struct link_wish *links = self->links + end->first_link;
  int64_t own = self->wishes[n].share, most = own, total = 0;
  for (uint32_t i = 0; i < after.count; i++) {
    uint32_t target = after.units[i];
    int64_t lacks = MAX(self->wishes[target].share - explained[target], 0);
    if (own > 0 && self->units->list.items[target].neighbours[BACKWARD].count > 1)
      lacks = blend(lacks, MIN(lacks, own), target_trust(self, n));
    links[i].count = lacks;
    most = MAX(most, blend(0, lacks, target_trust(self, target)));
  }
  for (uint32_t i = 0; i < after.count; i++) {
    int64_t guess = layout_guess(self->units, n, i);
    total += links[i].count =
        guess + blend(most * guess / after.count / NEW_CODE_DIVISOR, links[i].count * EVEN,
                      target_trust(self, after.units[i]));
  }
  for (uint32_t i = 0; i < after.count; i++) {
    links[i].probability = (uint32_t)blend(
        part_of(ALWAYS, (uint64_t)links[i].count, (uint64_t)total), links[i].probability, pooled);
    links[i].count = 0;
  }
}

void find_odds(struct estimator *self) {
  size_t count = self->units->list.count;
  uint32_t *pooled = allocate(count, sizeof *pooled);
  int64_t *explained = allocate(count, sizeof *explained);
  for (uint32_t n = 1; n < count; n++) {
    const struct body_node *end = unit_end(self->units, n);
    if (end->link_count == 1)
      self->links[end->first_link].probability = ALWAYS;
    pooled[n] = end->link_count == 1 ? CERTAIN : end->link_count == 2 ? pool_branches(self, n) : 0;
    for (uint32_t l = end->first_link;
         pooled[n] == CERTAIN && l < end->first_link + end->link_count; l++)
      explained[self->units->link_targets[l]] +=
          part_of(self->wishes[n].share, self->links[l].probability, ALWAYS);
  }
  for (uint32_t n = 1; n < count; n++)
    if (pooled[n] < CERTAIN)
      follow_targets(self, n, explained, pooled[n]);
  free(pooled);
  free(explained);
}
