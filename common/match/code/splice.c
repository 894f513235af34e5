/* If one side calls a function that the other does not, the other has probably inlined it. The
 * callee is then spliced in on the side that calls it, and its own calls are looked at in the next
 * round. A wrong guess costs little: the extra blocks find no partners. */
#include "match/code/splice.h"

enum { ROUNDS = 4 };
/* A body may grow to this many times the larger function, and this many instructions more. */
enum { GROWTH = 2, EXTRA_INSTRUCTIONS = 300 };

/* A callee is spliced in if it is at most so many quarters of the other side, and so much more. */
enum { ROOM_QUARTERS = 6, ROOM_EXTRA = 16 };

struct site {
  uint64_t identity; /* Of the callee; the same for partners and clones. */
  enum side side;
  uint32_t callee, size;
  uint32_t part, instruction; /* CFG_NONE for a call that only counts, and cannot be spliced. */
};

struct splicer {
  const struct binary_matching *matching;
  struct body *bodies;
  ARRAY(struct site) sites;
};

static int compare_identities(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  return COMPARE(a->identity, b->identity);
}

static int compare_sizes(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  if (a->size != b->size)
    return COMPARE(a->size, b->size);
  if (a->side != b->side)
    return COMPARE(a->side, b->side);
  return a->part != b->part ? COMPARE(a->part, b->part) : COMPARE(a->instruction, b->instruction);
}

static bool is_recursive(const struct body *body, uint32_t part, uint32_t callee) {
  for (; part != CFG_NONE; part = body->parts.items[part].caller)
    if (body->parts.items[body->parts.items[part].owner].cfg->function == callee)
      return true;
  return false;
}

static void add_site(struct splicer *self, enum side side, uint32_t callee, uint32_t part,
                     uint32_t instruction) {
  if (self->matching->binaries[side]->functions.items[callee].is_stub)
    return;
  uint32_t new = side == NEW ? callee : self->matching->partners[OLD][callee];
  if (side == NEW && self->matching->originals[callee] != NO_FUNCTION)
    new = self->matching->partners[OLD][self->matching->originals[callee]];
  uint64_t identity = new == NO_FUNCTION ? ((uint64_t)1 << 32) + callee : new;
  *ARRAY_PUSH(self->sites) = (struct site){identity, side, callee, 0, part, instruction};
}

static void list_sites(struct splicer *self, enum side side) {
  const struct body *body = &self->bodies[side];
  for (uint32_t p = 0; p < body->parts.count; p++) {
    const struct body_part *part = &body->parts.items[p];
    for (uint32_t i = 0; i < part->cfg->instruction_count; i++) {
      uint32_t callee = known_callee(part, i);
      if (callee != NO_FUNCTION && part->spliced[i] == CFG_NONE && !is_recursive(body, p, callee))
        add_site(self, side, callee, p, i);
    }
  }
}

/* Keeps the calls of functions that only one side calls, and that the other has the room for. */
static void keep_one_sided(struct splicer *self) {
  struct site *sites = self->sites.items;
  sort(sites, self->sites.count, sizeof *sites, compare_identities);
  size_t kept = 0;
  for (size_t first = 0, end = 0; first < self->sites.count; first = end) {
    bool calls[SIDES] = {false};
    for (; end < self->sites.count && sites[end].identity == sites[first].identity; end++)
      calls[sites[end].side] = true;
    for (size_t i = first; i < end && calls[OLD] != calls[NEW]; i++) {
      struct site site = sites[i];
      if (site.part == CFG_NONE || (site.side == OLD && !self->matching->wanted[site.callee]))
        continue;
      site.size = binary_cfg(self->matching->binaries[site.side], site.callee)->instruction_count;
      if (site.size > 0 &&
          site.size <= self->bodies[!site.side].instruction_count * ROOM_QUARTERS / 4 + ROOM_EXTRA)
        sites[kept++] = site;
    }
  }
  self->sites.count = kept;
}

/* A callee that is spliced in brings its own calls, so those are not missing on its side. */
static void add_next_calls(struct splicer *self) {
  for (size_t i = 0, count = self->sites.count; i < count; i++) {
    struct site site = self->sites.items[i];
    if (i > 0 && self->sites.items[i - 1].identity == site.identity)
      continue;
    const struct cfg *cfg = binary_cfg(self->matching->binaries[site.side], site.callee);
    for (uint32_t k = 0; k < cfg->instruction_count; k++) {
      uint32_t callee = direct_callee(cfg, &cfg->instructions[k]);
      if (callee != NO_FUNCTION)
        add_site(self, site.side, callee, CFG_NONE, CFG_NONE);
    }
  }
}

/* Small callees first, as they are the likeliest to be inlined. False if there was none. */
static bool splice_round(struct splicer *self, const indirect_call_list *seen, size_t limit) {
  self->sites.count = 0;
  list_sites(self, OLD);
  list_sites(self, NEW);
  for (size_t i = 0; seen && i < seen->count; i++)
    if (known_callee(self->bodies[OLD].parts.items, seen->items[i].instruction) == NO_FUNCTION)
      add_site(self, OLD, seen->items[i].callee, CFG_NONE, CFG_NONE);
  keep_one_sided(self);
  add_next_calls(self);
  keep_one_sided(self);
  sort(self->sites.items, self->sites.count, sizeof *self->sites.items, compare_sizes);
  bool grew = false;
  for (size_t i = 0; i < self->sites.count; i++) {
    const struct site *site = &self->sites.items[i];
    struct body *body = &self->bodies[site->side];
    if (body->instruction_count + site->size > limit)
      continue;
    body_add(body, self->matching->binaries[site->side], site->callee, site->part,
             site->instruction);
    grew = true;
  }
  return grew;
}

void splice_bodies(const struct binary_matching *matching, const uint32_t functions[SIDES],
                   const indirect_call_list *seen, struct body bodies[SIDES]) {
  struct splicer self = {matching, bodies};
  for (enum side side = OLD; side < SIDES; side++)
    body_add(&bodies[side], matching->binaries[side], functions[side], CFG_NONE, CFG_NONE);
  size_t limit = GROWTH * MAX(bodies[OLD].instruction_count, bodies[NEW].instruction_count) +
                 EXTRA_INSTRUCTIONS;
  for (int round = 0; round < ROUNDS && splice_round(&self, seen, limit); round++)
    continue;
  free(self.sites.items);
  for (enum side side = OLD; side < SIDES; side++)
    body_link(&bodies[side]);
}
