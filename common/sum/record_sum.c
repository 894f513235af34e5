#include "sum/record_sum.h"

/* An interned symbol is its kind, a space, its spelling and a space. */
enum { SPELLING_AT = 2, SYMBOL_OVERHEAD = 3 };

uint32_t record_sum_symbol(struct record_sum *sum, enum symbol_kind kind, const char *name) {
  struct text symbol = {0};
  text_add_format(&symbol, "%d ", kind);
  for (; *name; name++) {
    if (*name == ' ' || *name == '\\')
      text_add_char(&symbol, '\\');
    text_add_char(&symbol, *name);
  }
  text_add_char(&symbol, ' ');
  uint32_t id = names_intern(&sum->symbols, symbol.bytes, symbol.length);
  text_free(&symbol);
  return id;
}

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
    const struct pending_record *entry = &sum->pending.items[i];
    if (record_sum_kind(sum, sum->slots.items[entry->slot].key.from) == SYMBOL_CODE)
      weight = count_add(weight, entry->count);
  }
  return weight;
}

static void add_whole(struct record_slot *slot, uint64_t count, uint64_t mispredictions) {
  slot->count = count_add(slot->count, count);
  slot->mispredictions = count_add(slot->mispredictions, mispredictions);
}

static void add_fine(struct record_sum *sum, size_t slot, fine_count count,
                     fine_count mispredictions) {
  fine_count *fine = &sum->fine.items[2 * slot];
  fine[0] = fine_add(fine[0], count);
  fine[1] = fine_add(fine[1], mispredictions);
}

void record_sum_commit(struct record_sum *sum, struct weight weight) {
  if (weight_is_fractional(weight))
    record_sum_fold_pending(sum); /* A fractional weight applies to a record's total. */
  const struct pending_record *entries = sum->pending.items;
  struct record_slot *slots = sum->slots.items;
  bool *committed = sum->committed.items;
  if (weight_is_fractional(weight))
    ARRAY_EXTEND(sum->fine, 2 * sum->slots.count);
  for (size_t i = 0, count = sum->pending.count; i < count; i++) {
    struct pending_record entry = entries[i];
    __builtin_prefetch(&slots[entries[MIN(i + RECORD_BATCH, count - 1)].slot].count);
    committed[entry.slot] = true;
    if (weight.whole == 1)
      add_whole(&slots[entry.slot], entry.count, entry.mispredictions);
    else if (weight_is_fractional(weight))
      add_fine(sum, entry.slot, weight_apply(weight, entry.count),
               weight_apply(weight, entry.mispredictions));
    else
      add_whole(&slots[entry.slot], count_multiply(entry.count, weight.whole),
                count_multiply(entry.mispredictions, weight.whole));
  }
  record_sum_discard(sum);
}

void record_sum_fold_pending(struct record_sum *sum) {
  uint32_t *places = allocate(sum->slots.count, sizeof *places); /* Each plus one. */
  uint32_t kept = 0;
  for (size_t i = 0; i < sum->pending.count; i++) {
    struct pending_record entry = sum->pending.items[i];
    if (!places[entry.slot]) {
      sum->pending.items[kept] = entry;
      places[entry.slot] = ++kept;
      continue;
    }
    struct pending_record *first = &sum->pending.items[places[entry.slot] - 1];
    first->count = count_add(first->count, entry.count);
    first->mispredictions = count_add(first->mispredictions, entry.mispredictions);
  }
  sum->pending.count = kept;
  free(places);
}

void record_sum_discard(struct record_sum *sum) {
  sum->pending.count = 0;
}

static fine_count fine_at(const struct record_sum *sum, size_t place) {
  return place < sum->fine.count ? sum->fine.items[place] : 0;
}

static void free_pending(struct record_sum *sum) {
  free(sum->pending.items);
  memset(&sum->pending, 0, sizeof sum->pending);
}

/* Adds slot `source` of `from` to slot `target` of `into`. */
static void join_slot(struct record_sum *into, uint32_t target, const struct record_sum *from,
                      size_t source) {
  const struct record_slot *slot = &from->slots.items[source];
  into->committed.items[target] |= from->committed.items[source];
  add_whole(&into->slots.items[target], slot->count, slot->mispredictions);
  if (from->fine.count) {
    ARRAY_EXTEND(into->fine, 2 * into->slots.count);
    add_fine(into, target, fine_at(from, 2 * source), fine_at(from, 2 * source + 1));
  }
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

static const char *unescape(struct profile *profile, const struct symbol *symbol) {
  if (!memchr(symbol->spelling, '\\', symbol->length))
    return symbol->spelling;
  char *name = arena_allocate(&profile->arena, symbol->length + 1, 1), *out = name;
  for (const char *at = symbol->spelling; *at; at++) {
    at += at[0] == '\\' && (at[1] == ' ' || at[1] == '\\');
    *out++ = *at;
  }
  return name;
}

/* Until the functions are sorted, `fid` holds the symbol of each. */
static int compare_functions(const void *left, const void *right) {
  const struct function *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : COMPARE(a->fid, b->fid);
}

static void make_functions(struct profile *profile) {
  struct function *functions =
      arena_allocate(&profile->arena, profile->symbol_count, sizeof *functions);
  bool sorted = true;
  uint32_t count = 0;
  for (uint32_t i = 0; i < profile->symbol_count; i++) {
    if (profile->symbols[i].kind != SYMBOL_CODE)
      continue;
    functions[count] = (struct function){.name = unescape(profile, &profile->symbols[i]), .fid = i};
    sorted &= count == 0 || compare_functions(&functions[count - 1], &functions[count]) < 0;
    count++;
  }
  if (!sorted)
    sort(functions, count, sizeof *functions, compare_functions);
  for (uint32_t f = 0; f < count; f++)
    profile->symbols[functions[f].fid].function = f;
  profile->functions = functions;
  profile->function_count = count;
}

/* Copies the symbols that committed records use. Returns the new number of each. */
static uint32_t *make_symbols(const struct record_sum *sum, struct profile *profile) {
  size_t count = sum->symbols.list.count;
  uint32_t *numbers = allocate(count, sizeof *numbers);
  for (size_t i = 0; i < sum->slots.count; i++)
    if (sum->committed.items[i])
      numbers[sum->slots.items[i].key.from] = numbers[sum->slots.items[i].key.to] = 1;
  uint32_t *order = names_sorted(&sum->symbols);
  profile->symbols = arena_allocate(&profile->arena, count, sizeof *profile->symbols);
  for (size_t i = 0; i < count; i++) {
    if (!numbers[order[i]])
      continue;
    struct name name = sum->symbols.list.items[order[i]];
    uint32_t length = (uint32_t)name.length - SYMBOL_OVERHEAD;
    numbers[order[i]] = profile->symbol_count;
    profile->symbols[profile->symbol_count++] =
        (struct symbol){arena_copy(&profile->arena, name.text + SPELLING_AT, length), length,
                        record_sum_kind(sum, order[i]), NO_FUNCTION};
  }
  free(order);
  return numbers;
}

static inline int compare_records_of_one_source(const void *left, const void *right) {
  const struct record *a = left, *b = right;
  if (a->from_offset != b->from_offset)
    return COMPARE(a->from_offset, b->from_offset);
  return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->to_offset, b->to_offset);
}

/* A counting sort by source, then a small sort within each. */
static void make_records(const struct record_sum *sum, const uint32_t *numbers,
                         struct profile *profile, bool *saturated) {
  size_t *ends = allocate((size_t)profile->symbol_count + 1, sizeof *ends);
  for (size_t i = 0; i < sum->slots.count; i++)
    if (sum->committed.items[i])
      ends[numbers[sum->slots.items[i].key.from] + 1]++;
  for (uint32_t i = 0; i < profile->symbol_count; i++)
    ends[i + 1] += ends[i];
  profile->record_count = ends[profile->symbol_count];
  profile->records = arena_allocate(&profile->arena, profile->record_count, sizeof(struct record));
  for (size_t i = 0; i < sum->slots.count; i++) {
    const struct record_slot *slot = &sum->slots.items[i];
    if (sum->committed.items[i])
      profile->records[ends[numbers[slot->key.from]]++] =
          (struct record){numbers[slot->key.from],
                          numbers[slot->key.to],
                          slot->key.from_offset,
                          slot->key.to_offset,
                          count_round(slot->count, fine_at(sum, 2 * i), saturated),
                          count_round(slot->mispredictions, fine_at(sum, 2 * i + 1), saturated)};
  }
  for (size_t i = 0, start = 0; i < profile->symbol_count; start = ends[i++])
    sort_nearly_sorted(profile->records + start, ends[i] - start, sizeof(struct record),
                       compare_records_of_one_source);
  free(ends);
}

/* Leaves out the records that weights have worn down to nothing. BOLT would still take their
 * functions for profiled, and a rolling profile would never shrink. */
static void forget_faded(struct record_sum *sum) {
  bool saturated;
  for (size_t i = 0; i < sum->fine.count / 2; i++) {
    const struct record_slot *slot = &sum->slots.items[i];
    const fine_count *fine = &sum->fine.items[2 * i];
    if (fine[0] && !count_round(slot->count, fine[0], &saturated) &&
        !count_round(slot->mispredictions, fine[1], &saturated))
      sum->committed.items[i] = false;
  }
}

void record_sum_finish(struct record_sum *sum, struct profile *profile, bool *saturated) {
  free_pending(sum);
  index_free(&sum->index);
  forget_faded(sum);
  uint32_t *numbers = make_symbols(sum, profile);
  make_records(sum, numbers, profile, saturated);
  free(numbers);
  record_sum_free(sum);
  make_functions(profile);
  profile_measure(profile);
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
