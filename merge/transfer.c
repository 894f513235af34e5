#include "merge/transfer.h"

static fine_count exact_count(const struct flat_function *entry, size_t item, int which) {
  return count_exact(entry->items[item].counts[which],
                     entry->fine ? entry->fine[2 * item + which] : 0);
}

long double entry_heat(const struct flat_function *entry, bool samples) {
  fine_count heat = 0;
  for (size_t i = 0; i < entry->item_count; i++)
    if (item_has_weight(&entry->items[i], samples))
      heat = fine_add(heat, exact_count(entry, i, samples));
  return (long double)heat / FINE_ONE;
}

long double entry_entries(const struct flat_function *entry) {
  return (long double)exact_count(entry, 0, 0) / FINE_ONE;
}

/* A set holds whole numbers only, so a sum with fractions crosses over in two parts. */
enum part { WHOLES, FRACTIONS };

struct assembly {
  struct block_set set;
  enum part part;
  bool has_fractions;
  struct names names;         /* Of the copies. */
  ARRAY(uint32_t) first_copy; /* For each name. */
};

static uint64_t part_of(struct assembly *self, const struct copy *copy, size_t item, int which) {
  if (copy->scale == 1 && !copy->entry->fine)
    return self->part == WHOLES ? copy->entry->items[item].counts[which] : 0;
  fine_count count = exact_count(copy->entry, item, which);
  if (count && copy->scale != 1)
    count = (fine_count)MIN((long double)count * copy->scale, 0x1p127L);
  self->has_fractions |= count != 0;
  return (uint64_t)(self->part == WHOLES ? MIN(count / FINE_ONE, UINT64_MAX) : count % FINE_ONE);
}

static const struct flat_function *identity_of(const struct origin *origin, size_t index) {
  return origin->identities ? origin->identities[index] : &origin->sum->set.functions.items[index];
}

static const struct flat_function *identity_of_copy(const struct copy *copy) {
  return identity_of(copy->origin, (size_t)(copy->entry - copy->origin->sum->set.functions.items));
}

static bool is_probe(const struct block_set *set, const struct item *item) {
  struct name name = set->keys.list.items[item_key_name(item)];
  return schema_find((enum level)item_kind(item), name.text, name.length) != KEY_UNKNOWN;
}

/* A block that the identity lists too takes its hash from there, where data has its new address. */
static void adopt_hash(struct item *block, const struct flat_function *identity) {
  const struct item *same =
      bsearch(block, identity->items, identity->item_count, sizeof *block, item_compare);
  if (same && same->site)
    block->site = same->site;
}

/* Appends the copy's items to those of `into`, which has the room. */
static void copy_items(struct assembly *self, const struct copy *copy,
                       const struct flat_function *identity, const uint32_t *callees,
                       struct flat_function *into) {
  const struct block_set *from = &copy->origin->sum->set;
  for (size_t i = 0; i < copy->entry->item_count; i++) {
    struct item item = copy->entry->items[i];
    if (item.key && copy->drops_probes && is_probe(from, &item))
      continue;
    if (item.key) {
      struct name name = from->keys.list.items[item_key_name(&item)];
      item.key =
          item_key(block_set_key(&self->set, name.text, name.length), item_has_counts(&item));
    } else if (item_kind(&item) == ITEM_BLOCK && identity != copy->entry) {
      adopt_hash(&item, identity);
    }
    if (item_kind(&item) == ITEM_CALL && item.target != NO_FUNCTION)
      item.target = callees[item.target];
    for (int which = 0; which < 2 && item_has_counts(&item); which++)
      item.counts[which] = part_of(self, copy, i, which);
    into->items[into->item_count++] = item;
  }
}

/* For each entry of the origin: the first copy under its new name, or NO_FUNCTION. */
static uint32_t *map_callees(const struct assembly *self, const struct origin *origin) {
  uint32_t *callees = allocate(origin->sum->set.functions.count, sizeof *callees);
  for (size_t i = 0; i < origin->sum->set.functions.count; i++) {
    struct name name = identity_of(origin, i)->name;
    uint32_t id = names_find(&self->names, name.text, name.length);
    callees[i] = id == INDEX_NONE ? NO_FUNCTION : self->first_copy.items[id];
  }
  return callees;
}

static void copy_origin(struct assembly *self, const struct origin *origin,
                        const copy_list *copies) {
  struct block_set *set = &self->set;
  const struct block_set *from = &origin->sum->set;
  block_set_add_notes(set, from, NULL);
  uint32_t *callees = map_callees(self, origin);
  copy_items(self, &(struct copy){origin, &from->document, !origin->is_pattern}, &from->document,
             callees, &set->document);
  for (size_t i = 0; i < copies->count; i++) {
    const struct copy *copy = &copies->items[i];
    if (copy->origin != origin)
      continue;
    const struct flat_function *identity = identity_of_copy(copy);
    struct flat_function *entry = &set->functions.items[i];
    *entry = *identity;
    entry->items = arena_allocate(&set->arena, copy->entry->item_count, sizeof *entry->items);
    entry->item_count = 0;
    entry->fine = NULL;
    copy_items(self, copy, identity, callees, entry);
  }
  free(callees);
}

static void assemble(struct assembly *self, const struct origin *origins, size_t origin_count,
                     const copy_list *copies) {
  struct block_set *set = &self->set;
  size_t outer_items = 0;
  for (size_t i = 0; i < origin_count; i++)
    outer_items += origins[i].sum->set.document.item_count;
  set->document.items = arena_allocate(&set->arena, outer_items, sizeof(struct item));
  ARRAY_EXTEND(set->functions, copies->count);
  for (size_t i = 0; i < origin_count; i++)
    copy_origin(self, &origins[i], copies);
}

struct block_sum *transfer(const struct origin *origins, size_t origin_count,
                           const copy_list *copies, struct error *err) {
  struct assembly self = {0};
  for (uint32_t i = 0; i < copies->count; i++) {
    struct name name = identity_of_copy(&copies->items[i])->name;
    if (names_intern(&self.names, name.text, name.length) == self.first_copy.count)
      *ARRAY_PUSH(self.first_copy) = i;
  }
  struct block_sum *sum = block_sum_new();
  bool ok = true;
  for (; ok && self.part <= (self.has_fractions ? FRACTIONS : WHOLES); self.part++) {
    assemble(&self, origins, origin_count, copies);
    ok = block_sum_add(sum, &self.set, self.part == WHOLES ? WEIGHT_ONE : (struct weight){0, 1},
                       err);
    block_set_free(&self.set);
  }
  names_free(&self.names);
  free(self.first_copy.items);
  sum->block_hashes_vary = false; /* Across builds that is expected. */
  if (ok)
    return sum;
  block_sum_free(sum);
  return NULL;
}
