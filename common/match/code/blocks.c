/* Each new unit keeps a few old candidates, first those with the most like code. Then, in sweeps
 * forwards and backwards, a candidate gains from neighbours that pair with its neighbours, and the
 * neighbours propose further candidates. That tells like blocks apart, and pairs changed ones. */
#include "match/code/blocks.h"

#include "match/code/features.h"
#include "match/code/splice.h"

/* Only so many of a unit's neighbours count, so that a large switch costs no more than others. */
enum { MOST_NEIGHBOURS = 12, MOST_PROPOSALS = 40 };

enum { SWEEPS = 6, MOST_VOTES = 24 };
/* The parts of a score, in 16ths. The rest is the likeness of the code. */
enum { SUCCESSOR_PART = 6, PREDECESSOR_PART = 5 };
/* A candidate stays if it has this score, and half of the best one's. */
enum { LEAST_SCORE = 400 };
/* A neighbour's first few candidates make proposals, if they have this belief. */
enum { PROPOSERS = 3, LEAST_BELIEF = 300 };
/* A smaller change of belief does not make the neighbours look again. */
enum { CALM = 200 };
/* What it costs to pair two branches against their conditions, and how soon a lead is certain. */
enum {
  TRAIT_WEIGHT = 300,
  TRAIT_LEAD = 256,
  LAYOUT_LEAD = 200,
  CONDITION_WEIGHT = 1024,
  LEAD_FACTOR = 4
};

/* The neighbours of the new unit in hand. The second successor is apart only if there are two. */
enum slot { SLOT_PREDECESSORS, SLOT_SUCCESSORS, SLOT_SECOND_SUCCESSOR, SLOTS };

/* What the new unit in hand thinks of an old one. */
struct view {
  uint16_t beliefs[SLOTS]; /* That its neighbours stand for it. */
  bool listed, proposed;
};

struct pairer {
  struct code_pairing *pairing;
  const struct units *olds, *news;
  const bool *eligible;
  struct bags bags;
  struct view *views; /* By old unit; zero but for those in `listed`. */
  ARRAY(uint32_t) listed;
  struct candidate proposals[MOST_PROPOSALS];
  uint32_t proposal_count;
  bool *restless; /* By new unit: a neighbour has changed its mind since its last update. */
};

static struct view *view_of(struct pairer *self, uint32_t old) {
  struct view *view = &self->views[old];
  if (!view->listed)
    *ARRAY_PUSH(self->listed) = old;
  view->listed = true;
  return view;
}

static void raise_belief(struct pairer *self, enum slot slot, uint32_t old, uint32_t belief) {
  struct view *view = view_of(self, old);
  view->beliefs[slot] = (uint16_t)MAX(view->beliefs[slot], belief);
}

static void propose(struct pairer *self, uint32_t old) {
  if (old == BODY_OUTSIDE || self->views[old].proposed ||
      (self->eligible && !self->eligible[old]) || self->proposal_count == MOST_PROPOSALS)
    return;
  view_of(self, old)->proposed = true;
  self->proposals[self->proposal_count++] =
      (struct candidate){old, (uint16_t)bags_likeness(&self->bags, old)};
}

/* Notes what a neighbour stands for, and proposes the units that lead to that. A unit that one side
 * has more is allowed for, at a discount. */
static void consult(struct pairer *self, enum slot slot, uint32_t neighbour) {
  enum direction way = slot == SLOT_PREDECESSORS ? BACKWARD : FORWARD;
  const struct candidates *list = &self->pairing->candidates[neighbour];
  for (uint32_t i = 0; i < list->count; i++) {
    const struct candidate *pair = &list->items[i];
    raise_belief(self, slot, pair->old, pair->belief);
    struct neighbours nearer = self->olds->list.items[pair->old].neighbours[!way];
    if (i >= PROPOSERS || nearer.count > MOST_NEIGHBOURS || pair->belief < LEAST_BELIEF)
      continue;
    for (uint32_t k = 0; k < nearer.count; k++) {
      propose(self, nearer.units[k]);
      if (nearer.units[k] != BODY_OUTSIDE &&
          self->olds->list.items[nearer.units[k]].neighbours[way].count <= 2)
        raise_belief(self, slot, nearer.units[k], pair->belief / 2);
    }
  }
  struct neighbours further = self->news->list.items[neighbour].neighbours[way];
  for (uint32_t k = 0; neighbour != BODY_OUTSIDE && further.count <= 2 && k < further.count; k++) {
    list = &self->pairing->candidates[further.units[k]];
    for (uint32_t i = 0; i < MIN(list->count, PROPOSERS); i++)
      raise_belief(self, slot, list->items[i].old, list->items[i].belief / 2);
  }
}

/* The mean of how well the neighbours agree on average, and at best. */
static uint32_t support(const struct pairer *self, const struct unit *new, const struct unit *old,
                        enum direction way) {
  struct neighbours olds = old->neighbours[way];
  uint32_t count = MIN(olds.count, MOST_NEIGHBOURS), sum = 0, most = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint16_t *beliefs = self->views[olds.units[i]].beliefs;
    uint32_t belief = way == BACKWARD
                          ? beliefs[SLOT_PREDECESSORS]
                          : MAX(beliefs[SLOT_SUCCESSORS], beliefs[SLOT_SECOND_SUCCESSOR]);
    sum += belief;
    most = MAX(most, belief);
  }
  uint32_t more = MAX(count, MIN(new->neighbours[way].count, MOST_NEIGHBOURS));
  return most ? (sum / more + most) / 2 : 0;
}

/* Two conditional branches agree side by side or crosswise. Their conditions say which, and so do
 * their successors. */
static uint32_t orient(const struct pairer *self, const struct unit *new, const struct unit *old,
                       struct candidate *pair) {
  const uint32_t *olds = old->neighbours[FORWARD].units;
  struct decision a = new->decision, b = old->decision;
  int32_t hint = !a.family || a.family != b.family ? 0 : CONDITION_WEIGHT;
  int32_t ways[2], lead = -LAYOUT_LEAD;
  for (int crossed = 0; crossed < 2; crossed++) {
    ways[crossed] = (self->views[olds[crossed]].beliefs[SLOT_SUCCESSORS] +
                     self->views[olds[!crossed]].beliefs[SLOT_SECOND_SUCCESSOR]) /
                    2;
    if (crossed != (a.inverted != b.inverted))
      ways[crossed] -= hint;
    int unlike = __builtin_popcount(new->sides[0] ^ old->sides[crossed]) +
                 __builtin_popcount(new->sides[1] ^ old->sides[!crossed]);
    ways[crossed] -= TRAIT_WEIGHT * unlike;
    lead += TRAIT_LEAD * (crossed ? -unlike : unlike);
  }
  int32_t crossed = CERTAIN / 2 + LEAD_FACTOR * (ways[1] - ways[0] + lead);
  pair->crossed = (uint16_t)MIN(MAX(crossed, 0), CERTAIN);
  return (uint32_t)MAX(MAX(ways[0], ways[1]), 0);
}

static void score(const struct pairer *self, const struct unit *new, struct candidate *pair) {
  const struct unit *old = &self->olds->list.items[pair->old];
  bool branches = new->neighbours[FORWARD].count == 2 && old->neighbours[FORWARD].count == 2;
  uint32_t after = branches ? orient(self, new, old, pair) : support(self, new, old, FORWARD);
  uint32_t before = support(self, new, old, BACKWARD);
  pair->score = (uint16_t)(((16 - SUCCESSOR_PART - PREDECESSOR_PART) * pair->likeness +
                            SUCCESSOR_PART * after + PREDECESSOR_PART * before) /
                           16);
}

static int compare_candidates(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->old, b->old);
}

/* A good score counts as nearly certain, and a better rival on either side takes from it. */
static void believe(const struct code_pairing *pairing, struct candidates *list) {
  for (uint32_t i = 0; i < list->count; i++) {
    struct candidate *pair = &list->items[i];
    uint32_t own = pair->score, row = list->items[0].score;
    uint32_t value = own * (2 * CERTAIN - own) / CERTAIN;
    if (own < row)
      value = value * own / row * own / row;
    if (own < pairing->best_scores[pair->old])
      value = value * own / pairing->best_scores[pair->old];
    pair->belief = (uint16_t)value;
  }
}

static void keep_best(struct pairer *self, uint32_t new) {
  struct candidates *list = &self->pairing->candidates[new];
  uint32_t best = 0, count = 0;
  for (uint32_t i = 0; i < self->proposal_count; i++)
    best = MAX(best, self->proposals[i].score);
  for (uint32_t i = 0; i < self->proposal_count; i++)
    if (2U * self->proposals[i].score > best && self->proposals[i].score > LEAST_SCORE)
      self->proposals[count++] = self->proposals[i];
  sort_nearly_sorted(self->proposals, count, sizeof *self->proposals, compare_candidates);
  list->count = MIN(count, MOST_CANDIDATES);
  memcpy(list->items, self->proposals, sizeof list->items);
  believe(self->pairing, list);
  for (size_t i = 0; i < self->listed.count; i++)
    self->views[self->listed.items[i]] = (struct view){0};
  self->listed.count = self->proposal_count = 0;
}

static void find_best_scores(struct code_pairing *pairing) {
  memset(pairing->best_scores, 0, pairing->units[OLD].list.count * sizeof *pairing->best_scores);
  for (size_t n = 1; n < pairing->units[NEW].list.count; n++)
    for (uint32_t i = 0; i < pairing->candidates[n].count; i++) {
      const struct candidate *pair = &pairing->candidates[n].items[i];
      pairing->best_scores[pair->old] = MAX(pairing->best_scores[pair->old], pair->score);
    }
  for (size_t n = 1; n < pairing->units[NEW].list.count; n++)
    believe(pairing, &pairing->candidates[n]);
}

static void start_unit(struct pairer *self, uint32_t new) {
  uint32_t nominees[MOST_CANDIDATES];
  bags_choose(&self->bags, new);
  size_t count = bags_nominate(&self->bags, nominees, COUNT_OF(nominees), MOST_VOTES);
  for (size_t i = 0; i < count; i++)
    propose(self, nominees[i]);
  for (uint32_t i = 0; i < self->proposal_count; i++)
    self->proposals[i].score = self->proposals[i].likeness;
  keep_best(self, new);
  self->restless[new] = true;
}

static void update_unit(struct pairer *self, uint32_t new) {
  const struct unit *unit = &self->news->list.items[new];
  const struct candidates *list = &self->pairing->candidates[new];
  struct candidate before = list->count ? list->items[0] : (struct candidate){0};
  bags_choose(&self->bags, new);
  for (uint32_t i = 0; i < list->count; i++)
    view_of(self, list->items[i].old)->proposed = true;
  memcpy(self->proposals, list->items, sizeof list->items);
  self->proposal_count = list->count;
  struct neighbours before_it = unit->neighbours[BACKWARD], after_it = unit->neighbours[FORWARD];
  for (uint32_t i = 0; i < MIN(before_it.count, MOST_NEIGHBOURS); i++)
    consult(self, SLOT_PREDECESSORS, before_it.units[i]);
  for (uint32_t i = 0; i < MIN(after_it.count, MOST_NEIGHBOURS); i++)
    consult(self, SLOT_SUCCESSORS + (i == 1 && after_it.count == 2), after_it.units[i]);
  for (uint32_t i = 0; i < self->proposal_count; i++)
    score(self, unit, &self->proposals[i]);
  keep_best(self, new);
  self->restless[new] = false;
  if (list->count == 0 ||
      (list->items[0].old == before.old && abs(list->items[0].belief - before.belief) < CALM))
    return;
  for (enum direction way = FORWARD; way <= BACKWARD; way++)
    for (uint32_t i = 0; i < unit->neighbours[way].count; i++)
      self->restless[unit->neighbours[way].units[i]] = true;
}

void code_pairing_start(struct code_pairing *pairing, const struct binary_matching *matching,
                        uint32_t old, uint32_t new, const indirect_call_list *seen) {
  *pairing = (struct code_pairing){matching, seen};
  splice_bodies(matching, (uint32_t[]){old, new}, seen, pairing->bodies);
  for (enum side side = OLD; side < SIDES; side++)
    pairing->units[side] = units_build(&pairing->bodies[side]);
}

void code_pairing_run(struct code_pairing *pairing, const bool *eligible) {
  uint32_t count = (uint32_t)pairing->units[NEW].list.count;
  struct pairer self = {pairing,
                        &pairing->units[OLD],
                        &pairing->units[NEW],
                        eligible,
                        .views = allocate(pairing->units[OLD].list.count, sizeof *self.views),
                        .restless = allocate(count, sizeof *self.restless)};
  describe_units(pairing->matching, OLD, &pairing->units[OLD], eligible, pairing->seen, &self.bags);
  describe_units(pairing->matching, NEW, &pairing->units[NEW], NULL, NULL, &self.bags);
  bags_weigh(&self.bags);
  pairing->candidates = allocate(count, sizeof *pairing->candidates);
  pairing->best_scores = allocate(self.olds->list.count, sizeof *pairing->best_scores);
  pairing->candidates[BODY_OUTSIDE] =
      (struct candidates){{{BODY_OUTSIDE, CERTAIN, CERTAIN, CERTAIN}}, 1};
  for (uint32_t n = 1; n < count; n++)
    start_unit(&self, n);
  find_best_scores(pairing);
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    for (uint32_t n = 1; n < count; n++)
      if (self.restless[sweep % 2 ? count - n : n])
        update_unit(&self, sweep % 2 ? count - n : n);
    find_best_scores(pairing);
  }
  bags_free(&self.bags);
  free(self.views);
  free(self.listed.items);
  free(self.restless);
}

void code_pairing_free(struct code_pairing *pairing) {
  for (enum side side = OLD; side < SIDES; side++) {
    units_free(&pairing->units[side]);
    body_free(&pairing->bodies[side]);
  }
  free(pairing->candidates);
  free(pairing->best_scores);
}
