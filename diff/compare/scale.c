/* Takes the first pair of counts as the factor, and holds every other pair against it by
 * cross-multiplying in 128 bits, so that no rounding can hide a difference. */
#include "diff/compare/scale.h"

#include "base/count.h"
#include "match/keys.h"

void scale_add_counts(struct scale_test *test, uint64_t was, uint64_t now) {
  if (was == 0 || now == 0) {
    test->failed |= was != now;
  } else if (test->factor[OLD] == 0) {
    test->factor[OLD] = was;
    test->factor[NEW] = now;
  } else {
    test->failed |= (fine_count)was * test->factor[NEW] != (fine_count)now * test->factor[OLD];
  }
}

static bool known_and_unequal(uint64_t a, uint64_t b) {
  return a && b && a != b;
}

static void add_blocks(struct scale_test *test, const struct matching *matching,
                       const struct function *old, const struct function *new) {
  bool with_hashes = matching->hashes_comparable && !old->listing;
  for (uint32_t b = 0; b < old->block_count; b++) {
    const struct block *block = &old->blocks[b], *partner = function_find_block(new, block->id);
    scale_add_counts(test, block->exec, partner ? partner->exec : 0);
    if (partner)
      test->failed |= known_and_unequal(block->instructions, partner->instructions) ||
                      (with_hashes && known_and_unequal(block->hash, partner->hash));
  }
  for (uint32_t b = 0; b < new->block_count; b++)
    if (new->blocks[b].exec && !function_find_block(old, new->blocks[b].id))
      test->failed = true;
}

void scale_add_functions(struct scale_test *test, const struct matching *matching,
                         const struct function *old, const struct function *new,
                         const struct edge_comparison *edges) {
  test->failed |= edges->uncompared[OLD] || edges->uncompared[NEW];
  if (test->failed)
    return;
  for (size_t i = 0; i < edges->edges.count; i++) {
    const struct edge *edge = &edges->edges.items[i];
    scale_add_counts(test, edge->counts[OLD], edge->counts[NEW]);
    scale_add_counts(test, edge->mispredictions[OLD], edge->mispredictions[NEW]);
  }
  if (!profile_has_blocks(matching->profiles[OLD]))
    return;
  scale_add_counts(test, old->exec_count, new->exec_count);
  scale_add_counts(test, old->extern_count, new->extern_count);
  add_blocks(test, matching, old, new);
}

struct outside_record {
  uint64_t key;
  const struct record *record;
};

typedef ARRAY(struct outside_record) outside_list;

/* Functions are known by their partners, since locals may have been renumbered. */
static uint64_t place_key(const struct matching *matching, enum side side, uint32_t symbol_index,
                          uint64_t offset) {
  const struct symbol *symbol = &matching->profiles[side]->symbols[symbol_index];
  uint64_t name = symbol->function;
  if (symbol->function == NO_FUNCTION)
    name = hash_bytes(symbol->spelling, symbol->length);
  else if (side == OLD)
    name = matching->partners[OLD][symbol->function].function;
  return keys_join(keys_join(symbol->kind, name), offset);
}

static int compare_outside(const void *a, const void *b) {
  return COMPARE(((const struct outside_record *)a)->key, ((const struct outside_record *)b)->key);
}

static outside_list list_outside(const struct matching *matching, enum side side) {
  const struct profile *profile = matching->profiles[side];
  outside_list list = {0};
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    if (profile->symbols[record->from].function != NO_FUNCTION || record->count == 0)
      continue;
    uint64_t key = keys_join(place_key(matching, side, record->from, record->from_offset),
                             place_key(matching, side, record->to, record->to_offset));
    *ARRAY_PUSH(list) = (struct outside_record){key, record};
  }
  sort(list.items, list.count, sizeof *list.items, compare_outside);
  return list;
}

void scale_add_outside_records(struct scale_test *test, const struct matching *matching) {
  outside_list old = list_outside(matching, OLD), new = list_outside(matching, NEW);
  test->failed |= old.count != new.count;
  for (size_t i = 0; i < old.count && !test->failed; i++) {
    const struct record *a = old.items[i].record, *b = new.items[i].record;
    test->failed = old.items[i].key != new.items[i].key;
    scale_add_counts(test, a->count, b->count);
    scale_add_counts(test, a->mispredictions, b->mispredictions);
  }
  free(old.items);
  free(new.items);
}
