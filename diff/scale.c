#include "diff/scale.h"

#include "base/count.h"
#include "match/keys.h"

void scale_see_counts(struct scale_test *test, uint64_t was, uint64_t now) {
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

static void see_blocks(struct scale_test *test, const struct matching *matching,
                       const struct function *old, const struct function *new) {
  bool with_hashes = matching->hashes_comparable && !old->listing;
  for (uint32_t b = 0; b < old->block_count; b++) {
    const struct block *block = &old->blocks[b], *partner = function_find_block(new, block->id);
    scale_see_counts(test, block->exec, partner ? partner->exec : 0);
    if (partner)
      test->failed |= known_and_unequal(block->instructions, partner->instructions) ||
                      (with_hashes && known_and_unequal(block->hash, partner->hash));
  }
  for (uint32_t b = 0; b < new->block_count; b++)
    if (new->blocks[b].exec && !function_find_block(old, new->blocks[b].id))
      test->failed = true;
}

void scale_see_functions(struct scale_test *test, const struct matching *matching,
                         const struct function *old, const struct function *new,
                         const struct edge_comparison *edges) {
  test->failed |= edges->uncompared[OLD] || edges->uncompared[NEW];
  if (test->failed)
    return;
  for (size_t i = 0; i < edges->edges.count; i++) {
    const struct edge *edge = &edges->edges.items[i];
    scale_see_counts(test, edge->counts[OLD], edge->counts[NEW]);
    scale_see_counts(test, edge->mispredictions[OLD], edge->mispredictions[NEW]);
  }
  if (!profile_has_blocks(matching->profiles[OLD]))
    return;
  scale_see_counts(test, old->exec_count, new->exec_count);
  scale_see_counts(test, old->extern_count, new->extern_count);
  see_blocks(test, matching, old, new);
}

struct loose_record {
  uint64_t key;
  const struct record *record;
};

typedef ARRAY(struct loose_record) loose_list;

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

static int compare_loose(const void *a, const void *b) {
  return COMPARE(((const struct loose_record *)a)->key, ((const struct loose_record *)b)->key);
}

static loose_list list_loose(const struct matching *matching, enum side side) {
  const struct profile *profile = matching->profiles[side];
  loose_list list = {0};
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    if (profile->symbols[record->from].function != NO_FUNCTION || record->count == 0)
      continue;
    uint64_t key = keys_join(place_key(matching, side, record->from, record->from_offset),
                             place_key(matching, side, record->to, record->to_offset));
    *ARRAY_PUSH(list) = (struct loose_record){key, record};
  }
  sort(list.items, list.count, sizeof *list.items, compare_loose);
  return list;
}

void scale_see_loose_records(struct scale_test *test, const struct matching *matching) {
  loose_list old = list_loose(matching, OLD), new = list_loose(matching, NEW);
  test->failed |= old.count != new.count;
  for (size_t i = 0; i < old.count && !test->failed; i++) {
    const struct record *a = old.items[i].record, *b = new.items[i].record;
    test->failed = old.items[i].key != new.items[i].key;
    scale_see_counts(test, a->count, b->count);
    scale_see_counts(test, a->mispredictions, b->mispredictions);
  }
  free(old.items);
  free(new.items);
}
