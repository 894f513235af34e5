/* The pairing gives each new unit a share of the old counts, and each branch its odds. Where a
 * share is in doubt, what flows in by those odds counts for more. The results are only wishes, as
 * they need not add up: a minimum-cost flow finds the nearest counts that do, and gives way where
 * the trust is least. */
#include "merge/carry/estimate.h"

#include "merge/carry/flow.h"
#include "merge/carry/odds.h"
#include "merge/carry/shares.h"

enum { SWEEPS = 4 };
/* The firmness of a wish is its trust and a little more. That of the ways in is far higher. */
enum { LEAST_FIRMNESS = 64, ENTRY_FIRMNESS = 65536, SIDE_ENTRY_FIRMNESS = 16384 };

/* The function is entered as often as before. A landing pad, and the entry of a function that is
 * only a part of the old one, go by their shares. */
static void wish_entries(struct estimator *self, bool is_partner) {
  struct neighbours entries = self->units->list.items[BODY_OUTSIDE].neighbours[FORWARD];
  for (uint32_t l = 0; l < entries.count; l++)
    if (l == 0 || self->units->list.items[entries.units[l]].neighbours[BACKWARD].count == 1)
      self->links[l].count = self->wishes[entries.units[l]].share;
  if (is_partner)
    self->links[0].count = self->old->links[0].count;
}

/* Sets the counts of a unit's links from its own, and keeps `arrivals` up to date. */
static void spread(struct estimator *self, uint32_t n, int64_t *arrivals) {
  const struct body_node *end = unit_end(self->units, n);
  int64_t given = 0;
  uint64_t probability = 0;
  for (uint32_t l = end->first_link; l < end->first_link + end->link_count; l++) {
    probability += self->links[l].probability;
    int64_t count = part_of(self->wishes[n].count, probability, ALWAYS) - given;
    given += count;
    arrivals[self->units->link_targets[l]] += count - self->links[l].count;
    self->links[l].count = count;
  }
}

static void propagate(struct estimator *self) {
  uint32_t count = (uint32_t)self->units->list.count;
  int64_t *arrivals = allocate(count, sizeof *arrivals);
  for (uint32_t l = 0; l < unit_end(self->units, BODY_OUTSIDE)->link_count; l++)
    arrivals[self->units->link_targets[l]] += self->links[l].count;
  for (uint32_t n = 1; n < count; n++)
    spread(self, n, arrivals);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (uint32_t n = 1; n < count; n++) {
      struct unit_wish *wish = &self->wishes[n];
      wish->count = blend(MIN(arrivals[n], FLOW_MAX_WISH), wish->share, wish->trust);
      spread(self, n, arrivals);
    }
  free(arrivals);
}

/* A unit is two nodes of the flow, with an arc between them. The outside is one. */
static void fit(struct estimator *self, bool is_partner) {
  uint32_t count = (uint32_t)self->units->list.count;
  flow_arc_list arcs = {0};
  for (uint32_t n = 0; n < count; n++) {
    const struct unit_wish *wish = &self->wishes[n];
    const struct body_node *end = unit_end(self->units, n);
    uint32_t out = n == BODY_OUTSIDE ? FLOW_OUTSIDE : 2 * n + 1;
    *ARRAY_PUSH(arcs) = (struct flow_arc){2 * n, out, wish->count, LEAST_FIRMNESS + wish->trust};
    for (uint32_t l = end->first_link; l < end->first_link + end->link_count; l++) {
      uint32_t firmness = end->link_count == 1 ? 0 : LEAST_FIRMNESS + wish->branch_trust;
      if (n == BODY_OUTSIDE)
        firmness = l > 0 ? SIDE_ENTRY_FIRMNESS : is_partner ? ENTRY_FIRMNESS : 0;
      *ARRAY_PUSH(arcs) =
          (struct flow_arc){out, 2 * self->units->link_targets[l], self->links[l].count, firmness};
    }
  }
  flow_fit(arcs.items, arcs.count, 2 * count);
  const struct flow_arc *arc = arcs.items;
  for (uint32_t n = 0; n < count; n++) {
    const struct body_node *end = unit_end(self->units, n);
    self->wishes[n].count = arc++->count;
    for (uint32_t l = end->first_link; l < end->first_link + end->link_count; l++)
      self->links[l].count = arc++->count;
  }
  free(arcs.items);
}

static bool ends_unit(const struct units *units, uint32_t node) {
  uint32_t unit = units->node_units[node];
  return unit != CFG_NONE && units->list.items[unit].last_node == node;
}

/* The links that end units have their counts. Every other node has one link, which passes on what
 * arrives once all of it has. */
static void fill_nodes(const struct estimator *self, struct estimate *estimate) {
  const struct body *body = self->units->body;
  uint32_t *awaited = allocate(body->nodes.count, sizeof *awaited);
  ARRAY(uint32_t) ready = {0};
  for (size_t l = 0; l < body->links.count; l++)
    awaited[body->links.items[l].to]++;
  for (uint32_t n = 0; n < body->nodes.count; n++)
    if (awaited[n] == 0 || ends_unit(self->units, n))
      *ARRAY_PUSH(ready) = n;
  while (ready.count > 0) {
    uint32_t n = ready.items[--ready.count];
    const struct body_node *node = &body->nodes.items[n];
    for (uint32_t l = node->first_link; l < node->first_link + node->link_count; l++) {
      uint32_t to = body->links.items[l].to;
      int64_t count = ends_unit(self->units, n) ? self->links[l].count : estimate->nodes[n];
      estimate->links[l] =
          (struct link_count){count, part_of(count, self->links[l].miss_rate, ALWAYS)};
      estimate->nodes[to] += count;
      if (--awaited[to] == 0 && !ends_unit(self->units, to))
        *ARRAY_PUSH(ready) = to;
    }
  }
  free(ready.items);
  free(awaited);
}

static void spread_samples(const struct estimator *self, struct estimate *estimate) {
  const struct body_node *nodes = self->units->body->nodes.items;
  const uint32_t *next = self->units->next_nodes;
  for (uint32_t u = 1; u < self->units->list.count; u++) {
    uint64_t instructions = 0;
    for (uint32_t n = self->units->list.items[u].first_node; n != CFG_NONE; n = next[n])
      instructions += nodes[n].instruction_count;
    for (uint32_t n = self->units->list.items[u].first_node; n != CFG_NONE; n = next[n])
      estimate->nodes[n] =
          part_of(self->wishes[u].share, nodes[n].instruction_count, MAX(instructions, 1));
  }
}

struct estimate estimate_counts(const struct code_pairing *pairing, const struct old_counts *old,
                                bool is_partner) {
  const struct body *body = &pairing->bodies[NEW];
  const struct units *olds = &pairing->units[OLD];
  struct estimator self = {pairing,
                           &pairing->units[NEW],
                           old,
                           allocate(olds->list.count, sizeof *self.old_units),
                           allocate(pairing->units[NEW].list.count, sizeof *self.wishes),
                           allocate(body->links.count, sizeof *self.links)};
  struct estimate estimate = {allocate(body->nodes.count, sizeof *estimate.nodes),
                              allocate(body->links.count, sizeof *estimate.links)};
  for (uint32_t n = 1; n < olds->body->nodes.count; n++)
    if (olds->node_units[n] != CFG_NONE) {
      int64_t *count = &self.old_units[olds->node_units[n]];
      *count =
          MIN(old->samples ? *count + old->nodes[n] : MAX(*count, old->nodes[n]), FLOW_MAX_WISH);
    }
  share_counts(&self);
  if (old->samples) {
    spread_samples(&self, &estimate);
  } else {
    find_odds(&self);
    wish_entries(&self, is_partner);
    propagate(&self);
    fit(&self, is_partner);
    fill_nodes(&self, &estimate);
  }
  free(self.old_units);
  free(self.wishes);
  free(self.links);
  return estimate;
}

void estimate_free(struct estimate *estimate) {
  free(estimate->nodes);
  free(estimate->links);
}
