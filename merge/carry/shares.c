/* A new unit claims an old one's count to the degree that neither has a better match. Where a
 * function has several copies of one loop, the scores are all alike. The copy that runs is then the
 * one that can be reached by branches that the old build took. */
#include "merge/carry/shares.h"

#include "merge/carry/flow.h"

/* How steeply a claim falls behind the best claim to the old unit. */
enum { OLD_STEEPNESS = 8, LEAST_CLAIM_DIVISOR = 8 };
/* A link is remote if an old one that never ran scores better than any that did, and than
 * LEAST_LIVE_SCORE. Each step of remoteness takes REMOTE_PENALTY 256ths off a score. */
enum { LEAST_LIVE_SCORE = 1600, REMOTE_STEP = 400, REMOTE_PENALTY = 12 };
enum { MOST_REMOTE_LINK = 4, MOST_REMOTE = 8 };

struct sharer {
  struct estimator *estimator;
  const struct candidates *lists;
  uint8_t *remoteness;      /* By new unit. */
  uint32_t *best_standings; /* By old unit. */
};

/* The side of a branch is judged by the old branch, and the case of a switch by its target. */
static uint32_t link_remoteness(const struct estimator *self, uint32_t n, uint32_t index) {
  struct neighbours after = self->units->list.items[n].neighbours[FORWARD];
  if (n == BODY_OUTSIDE || after.count < 2)
    return 0;
  const struct candidates *list =
      &self->pairing->candidates[after.count == 2 ? n : after.units[index]];
  uint32_t dead = 0, live = LEAST_LIVE_SCORE;
  for (const struct candidate *pair = list->items; pair < list->items + list->count; pair++) {
    const struct body_node *end = unit_end(&self->pairing->units[OLD], pair->old);
    const struct link_count *old = self->old->links + end->first_link;
    bool ran = self->old_units[pair->old] > 0;
    if (after.count == 2 && (end->link_count != 2 || !ran))
      continue;
    if (after.count == 2)
      ran = (pair->crossed < CERTAIN && old[index].count > 0) ||
            (pair->crossed > 0 && old[!index].count > 0);
    uint32_t *best = ran ? &live : &dead;
    *best = MAX(*best, pair->score);
  }
  return dead > live ? MIN((dead - live - 1) / REMOTE_STEP + 1, MOST_REMOTE_LINK) : 0;
}

/* The shortest paths from the entry, with a queue for each length. */
static void find_remoteness(struct sharer *self) {
  const struct units *units = self->estimator->units;
  ARRAY(uint32_t) queues[MOST_REMOTE] = {0};
  memset(self->remoteness + 1, MOST_REMOTE, units->list.count - 1);
  *ARRAY_PUSH(queues[0]) = BODY_OUTSIDE;
  for (uint32_t level = 0; level < MOST_REMOTE; level++) {
    for (size_t i = 0; i < queues[level].count; i++) {
      uint32_t n = queues[level].items[i];
      struct neighbours after = units->list.items[n].neighbours[FORWARD];
      for (uint32_t k = 0; self->remoteness[n] == level && k < after.count; k++) {
        uint32_t remoteness = level + link_remoteness(self->estimator, n, k);
        if (remoteness < self->remoteness[after.units[k]]) {
          self->remoteness[after.units[k]] = (uint8_t)remoteness;
          *ARRAY_PUSH(queues[remoteness]) = after.units[k];
        }
      }
    }
    free(queues[level].items);
  }
}

static uint32_t standing(const struct sharer *self, size_t n, const struct candidate *pair) {
  return 1 + pair->score * (256U - REMOTE_PENALTY * self->remoteness[n]) / 256;
}

/* Up to CERTAIN squared. Faint claims are dropped, or they would blur a perfect match. */
static uint64_t claim(const struct sharer *self, size_t n, uint32_t i) {
  const struct candidate *pair = &self->lists[n].items[i];
  uint64_t value =
      candidate_say(self->estimator, &self->lists[n], pair) *
      nearness(standing(self, n, pair), self->best_standings[pair->old], OLD_STEEPNESS);
  return i == 0 || value >= CERTAIN * CERTAIN / LEAST_CLAIM_DIVISOR ? value : 0;
}

void share_counts(struct estimator *estimator) {
  size_t count = estimator->units->list.count, olds = estimator->pairing->units[OLD].list.count;
  const struct candidates *lists = estimator->pairing->candidates;
  struct sharer self = {estimator, lists, allocate(count, 1), allocate(olds, sizeof(uint32_t))};
  uint64_t *claims = allocate(olds, sizeof *claims);
  if (!estimator->old->samples)
    find_remoteness(&self);
  for (size_t n = 1; n < count; n++)
    for (const struct candidate *pair = lists[n].items; pair < lists[n].items + lists[n].count;
         pair++)
      self.best_standings[pair->old] =
          MAX(self.best_standings[pair->old], standing(&self, n, pair));
  for (size_t n = 1; n < count; n++)
    for (uint32_t i = 0; i < lists[n].count; i++)
      claims[lists[n].items[i].old] += claim(&self, n, i);
  for (size_t n = 1; n < count; n++)
    for (uint32_t i = 0; i < lists[n].count; i++) {
      const struct candidate *pair = &lists[n].items[i];
      struct unit_wish *wish = &estimator->wishes[n];
      uint64_t own = claim(&self, n, i), all = MAX(claims[pair->old], (uint64_t)CERTAIN * CERTAIN);
      wish->share += part_of(estimator->old_units[pair->old], own, all);
      wish->count = wish->share = MIN(wish->share, FLOW_MAX_WISH);
      if (i == 0)
        wish->trust = (uint32_t)(nearness(pair->score, CERTAIN, 2) * own / all * own / all);
    }
  free(claims);
  free(self.remoteness);
  free(self.best_standings);
}
