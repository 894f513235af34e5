#include "sum/record_sum.h"

#include "model/builder.h"

static inline uint64_t hash_key(const struct record_key *key) {
  uint64_t mixed =
      key->from_offset * 0x9E3779B97F4A7C15U + key->to_offset * 0xC2B2AE3D27D4EB4FU + key->to;
  return (mixed ^ mixed >> 32) * 0x165667B19E3779F9U >> 32;
}

uint32_t record_sum_slot(struct record_sum *sum, const struct record_key *key) {
  ARRAY_EXTEND(sum->indexes, (size_t)key->from + 1);
  struct index *index = &sum->indexes.items[key->from];
  struct index_probe probe = index_probe(index, hash_key(key));
  for (uint32_t id; (id = index_next(index, &probe)) != INDEX_NONE;)
    if (memcmp(&sum->slots.items[id].key, key, sizeof *key) == 0)
      return id;
  uint32_t id = (uint32_t)sum->slots.count;
  *ARRAY_PUSH(sum->slots) = (struct record_slot){.key = *key};
  *ARRAY_PUSH(sum->committed) = false;
  index_insert(index, &probe, id);
  return id;
}

void record_sum_prefetch(struct record_sum *sum, const struct record_key *keys, size_t count) {
  ARRAY_EXTEND(sum->indexes, sum->symbols.list.count);
  for (size_t i = 0; i < count; i++)
    index_prefetch(&sum->indexes.items[keys[i].from], hash_key(&keys[i]));
  for (size_t i = 0; i < count; i++) {
    const struct index *index = &sum->indexes.items[keys[i].from];
    struct index_probe probe = index_probe(index, hash_key(&keys[i]));
    uint32_t likely = index_next(index, &probe);
    if (likely == INDEX_NONE)
      continue;
    __builtin_prefetch(&sum->slots.items[likely]);
    __builtin_prefetch(&sum->slots.items[likely].key.to_offset);
  }
}

uint64_t record_sum_pending_weight(const struct record_sum *sum) {
  uint64_t weight = 0;
  for (size_t i = 0; i < sum->pending.count; i++) {
    const struct pending_record *record = &sum->pending.items[i];
    if (symbol_kind_of(&sum->symbols, sum->slots.items[record->slot].key.from) == SYMBOL_CODE)
      weight = count_add(weight, record->count);
  }
  return weight;
}

static inline __attribute__((always_inline)) void add_pending(struct record_sum *sum,
                                                              struct weight weight) {
  const struct pending_record *record = sum->pending.items;
  struct record_slot *slots = sum->slots.items;
  bool *committed = sum->committed.items;
  for (size_t left = sum->pending.count; left > 0; left--, record++) {
    uint32_t slot = record->slot;
    if (left > RECORD_BATCH)
      __builtin_prefetch(&slots[record[RECORD_BATCH].slot].count);
    counter_add(slots[slot].counts, fine_pair_get(&sum->fine, slot, weight_is_fractional(weight)),
                (uint64_t[]){record->count, record->mispredictions}, weight);
    committed[slot] = true;
  }
}

void record_sum_commit(struct record_sum *sum, struct weight weight) {
  if (!weight_is_linear(weight))
    record_sum_fold_pending(sum); /* Such a weight applies to a record's total. */
  if (weight.whole == 1)
    add_pending(sum, WEIGHT_ONE); /* Compiles to a loop without multiplications. */
  else
    add_pending(sum, weight);
  record_sum_discard(sum);
}

void record_sum_fold_pending(struct record_sum *sum) {
  ARRAY_EXTEND(sum->places, sum->slots.count);
  uint32_t *places = sum->places.items; /* Of each slot in `pending`, plus one. */
  uint32_t kept = 0;
  for (size_t i = 0; i < sum->pending.count; i++) {
    struct pending_record record = sum->pending.items[i];
    if (!places[record.slot]) {
      sum->pending.items[kept] = record;
      places[record.slot] = ++kept;
      continue;
    }
    struct pending_record *first = &sum->pending.items[places[record.slot] - 1];
    first->count = count_add(first->count, record.count);
    first->mispredictions = count_add(first->mispredictions, record.mispredictions);
  }
  sum->pending.count = kept;
  for (size_t i = 0; i < kept; i++)
    places[sum->pending.items[i].slot] = 0;
}

void record_sum_discard(struct record_sum *sum) {
  sum->pending.count = 0;
}

void record_sum_join(struct record_sum *into, struct record_sum *from) {
  uint32_t *symbols = allocate(from->symbols.list.count, sizeof *symbols);
  for (size_t i = 0; i < from->symbols.list.count; i++)
    symbols[i] = names_intern(&into->symbols, from->symbols.list.items[i].text,
                              from->symbols.list.items[i].length);
  for (size_t first = 0; first < from->slots.count; first += RECORD_BATCH) {
    struct record_slot *slots = from->slots.items + first;
    struct record_key keys[RECORD_BATCH];
    size_t count = MIN(from->slots.count - first, RECORD_BATCH);
    for (size_t i = 0; i < count; i++)
      keys[i] = (struct record_key){symbols[slots[i].key.from], symbols[slots[i].key.to],
                                    slots[i].key.from_offset, slots[i].key.to_offset};
    record_sum_prefetch(into, keys, count);
    for (size_t i = 0; i < count; i++) {
      uint32_t slot = slots[i].key.from = record_sum_slot(into, &keys[i]); /* For `pending`. */
      into->committed.items[slot] |= from->committed.items[first + i];
      counter_add(into->slots.items[slot].counts, NULL, slots[i].counts, WEIGHT_ONE);
      counter_add_fine(&into->fine, slot, fine_pair_find(&from->fine, first + i));
    }
  }
  for (size_t i = 0; i < from->pending.count; i++) {
    struct pending_record record = from->pending.items[i];
    record_sum_add(into, from->slots.items[record.slot].key.from, record.count,
                   record.mispredictions);
  }
  free(symbols);
  record_sum_free(from);
}

void record_sum_finish(struct record_sum *sum, struct profile *profile, bool *saturated) {
  /* The slots become the builder's records where they lie. */
  _Static_assert(sizeof(struct record) == sizeof(struct record_slot) &&
                     offsetof(struct record, to_offset) == offsetof(struct record_key, to_offset) &&
                     offsetof(struct record, count) == offsetof(struct record_slot, count),
                 "a slot is laid out as a record");
  struct record_slot *slots = sum->slots.items;
  size_t kept = 0;
  for (size_t i = 0; i < sum->slots.count; i++) {
    const fine_count *fine = fine_pair_find(&sum->fine, i);
    if (sum->committed.items[i] && (!fine || counter_round(slots[i].counts, fine, saturated)) &&
        kept++ < i)
      slots[kept - 1] = slots[i];
  }
  struct builder builder = {sum->symbols, {(void *)slots, kept, kept}, .threads = sum->threads};
  sum->symbols = (struct names){0};
  sum->slots.items = NULL;
  record_sum_free(sum);
  *saturated |= builder_finish(&builder, profile);
}

void record_sum_free(struct record_sum *sum) {
  names_free(&sum->symbols);
  for (size_t i = 0; i < sum->indexes.count; i++)
    index_free(&sum->indexes.items[i]);
  free(sum->indexes.items);
  free(sum->slots.items);
  free(sum->committed.items);
  free(sum->pending.items);
  free(sum->places.items);
  free(sum->fine.items);
  *sum = (struct record_sum){0};
}
