#include "sum/record_sum.h"

#include "model/builder.h"

static uint32_t find_slot(struct record_sum *sum, const struct record_key *key, uint64_t hash) {
  struct index_probe probe = index_probe(&sum->index, hash);
  for (uint32_t id; (id = index_next(&sum->index, &probe)) != INDEX_NONE;)
    if (memcmp(&sum->slots.items[id].key, key, sizeof *key) == 0)
      return id;
  uint32_t id = (uint32_t)sum->slots.count;
  *ARRAY_PUSH(sum->slots) = (struct record_slot){.key = *key};
  *ARRAY_PUSH(sum->committed) = false;
  index_insert(&sum->index, &probe, id);
  return id;
}

uint32_t record_sum_slot(struct record_sum *sum, const struct record_key *key) {
  return find_slot(sum, key, hash_bytes(key, sizeof *key));
}

void record_sum_slots(struct record_sum *sum, const struct record_key *keys, size_t count,
                      uint32_t *slots) {
  uint64_t hashes[RECORD_BATCH];
  for (size_t i = 0; i < count; i++)
    index_prefetch(&sum->index, hashes[i] = hash_bytes(&keys[i], sizeof *keys));
  for (size_t i = 0; i < count; i++) {
    struct index_probe probe = index_probe(&sum->index, hashes[i]);
    uint32_t likely = index_next(&sum->index, &probe);
    if (likely != INDEX_NONE)
      __builtin_prefetch(&sum->slots.items[likely].key.from_offset);
  }
  for (size_t i = 0; i < count; i++)
    slots[i] = find_slot(sum, &keys[i], hashes[i]);
}

uint64_t record_sum_pending_weight(const struct record_sum *sum) {
  uint64_t weight = 0;
  for (size_t i = 0; i < sum->pending.count; i++) {
    const struct pending_record *record = &sum->pending.items[i];
    if (record_sum_kind(sum, sum->slots.items[record->slot].key.from) == SYMBOL_CODE)
      weight = count_add(weight, record->count);
  }
  return weight;
}

void record_sum_commit(struct record_sum *sum, struct weight weight) {
  if (weight_is_fractional(weight))
    record_sum_fold_pending(sum); /* A fractional weight applies to a record's total. */
  const struct pending_record *records = sum->pending.items;
  struct record_slot *slots = sum->slots.items;
  bool *committed = sum->committed.items;
  for (size_t i = 0, count = sum->pending.count; i < count; i++) {
    struct pending_record record = records[i];
    __builtin_prefetch(&slots[records[MIN(i + RECORD_BATCH, count - 1)].slot].count);
    committed[record.slot] = true;
    counter_add(slots[record.slot].counts,
                fine_pair_get(&sum->fine, record.slot, weight_is_fractional(weight)),
                (uint64_t[]){record.count, record.mispredictions}, weight);
  }
  record_sum_discard(sum);
}

void record_sum_fold_pending(struct record_sum *sum) {
  uint32_t *places = allocate(sum->slots.count, sizeof *places); /* Each plus one. */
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
  free(places);
}

void record_sum_discard(struct record_sum *sum) {
  sum->pending.count = 0;
}

static void free_pending(struct record_sum *sum) {
  free(sum->pending.items);
  memset(&sum->pending, 0, sizeof sum->pending);
}

/* Adds slot `source` of `from` to slot `target` of `into`. */
static void join_slot(struct record_sum *into, uint32_t target, const struct record_sum *from,
                      size_t source) {
  into->committed.items[target] |= from->committed.items[source];
  counter_add(into->slots.items[target].counts, NULL, from->slots.items[source].counts, WEIGHT_ONE);
  counter_add_fine(&into->fine, target, fine_pair_find(&from->fine, source));
}

void record_sum_join(struct record_sum *into, struct record_sum *from) {
  free_pending(into);
  free_pending(from);
  uint32_t *symbols = allocate(from->symbols.list.count, sizeof *symbols);
  for (size_t i = 0; i < from->symbols.list.count; i++)
    symbols[i] = names_intern(&into->symbols, from->symbols.list.items[i].text,
                              from->symbols.list.items[i].length);
  for (size_t first = 0; first < from->slots.count; first += RECORD_BATCH) {
    struct record_key keys[RECORD_BATCH];
    uint32_t targets[RECORD_BATCH];
    size_t count = MIN(from->slots.count - first, RECORD_BATCH);
    for (size_t i = 0; i < count; i++) {
      keys[i] = from->slots.items[first + i].key;
      keys[i].from = symbols[keys[i].from];
      keys[i].to = symbols[keys[i].to];
    }
    record_sum_slots(into, keys, count, targets);
    for (size_t i = 0; i < count; i++)
      join_slot(into, targets[i], from, first + i);
  }
  free(symbols);
  record_sum_free(from);
}

void record_sum_finish(struct record_sum *sum, struct profile *profile, bool *saturated) {
  /* The slots become the builder's records where they lie. */
  _Static_assert(sizeof(struct record) == sizeof(struct record_slot), "a slot has room for one");
  struct builder builder = {sum->symbols, {(void *)sum->slots.items, 0, sum->slots.capacity}};
  for (size_t i = 0; i < sum->slots.count; i++) {
    struct record_slot slot = sum->slots.items[i];
    if (!sum->committed.items[i] ||
        !counter_round(slot.counts, fine_pair_find(&sum->fine, i), saturated))
      continue;
    struct record record = {slot.key.from,      slot.key.to, slot.key.from_offset,
                            slot.key.to_offset, slot.count,  slot.mispredictions};
    memcpy(&builder.records.items[builder.records.count++], &record, sizeof record);
  }
  sum->symbols = (struct names){0};
  sum->slots.items = NULL;
  record_sum_free(sum);
  builder_finish(&builder, profile);
}

void record_sum_free(struct record_sum *sum) {
  names_free(&sum->symbols);
  index_free(&sum->index);
  free(sum->slots.items);
  free(sum->committed.items);
  free(sum->pending.items);
  free(sum->fine.items);
  *sum = (struct record_sum){0};
}
