#include "model/builder.h"

#include "base/count.h"

uint32_t builder_callee(struct builder *builder, const char *name, size_t length) {
  uint32_t id = names_intern(&builder->names, name, length);
  ARRAY_EXTEND(builder->owners, (size_t)id + 1);
  return id;
}

void builder_add_alias(struct builder *builder, const char *name, size_t length) {
  uint32_t id = builder_callee(builder, name, length);
  builder->owners.items[id] = (uint32_t)builder->functions.count;
}

struct function *builder_add_function(struct builder *builder, const char *name, size_t length) {
  struct function *function = ARRAY_PUSH(builder->functions);
  *function = (struct function){arena_copy(&builder->arena, name, length)};
  builder_add_alias(builder, name, length);
  return function;
}

static int compare_names(const void *a, const void *b, void *functions) {
  const struct function *list = functions;
  return strcmp(list[*(const uint32_t *)a].name, list[*(const uint32_t *)b].name);
}

/* Moves the functions into the profile. Returns where each name's function is, or NO_FUNCTION. */
static uint32_t *place_functions(struct builder *builder, struct profile *profile) {
  uint32_t count = profile->function_count = (uint32_t)builder->functions.count;
  uint32_t *order = allocate(count, sizeof *order), *places = allocate(count + 1, sizeof *places);
  bool sorted = true;
  for (uint32_t f = 0; f < count; f++) {
    order[f] = f;
    sorted =
        sorted && (!f || compare_names(&order[f - 1], &order[f], builder->functions.items) < 0);
  }
  if (!sorted)
    qsort_r(order, count, sizeof *order, compare_names, builder->functions.items);
  profile->functions = arena_allocate(&profile->arena, count, sizeof *profile->functions);
  places[0] = NO_FUNCTION;
  for (uint32_t f = 0; f < count; f++) {
    profile->functions[f] = builder->functions.items[order[f]];
    places[order[f] + 1] = f;
  }
  for (size_t i = 0; i < builder->owners.count; i++)
    builder->owners.items[i] = places[builder->owners.items[i]];
  free(order);
  free(places);
  return builder->owners.items;
}

/* Copies the symbols that records use, and adds a function for each of code. Returns the new number
 * of each symbol. */
static uint32_t *make_symbols(struct builder *builder, struct profile *profile) {
  size_t count = builder->names.list.count;
  uint32_t *numbers = allocate(count, sizeof *numbers), *order = names_sorted(&builder->names);
  for (size_t i = 0; i < builder->records.count; i++)
    numbers[builder->records.items[i].from] = numbers[builder->records.items[i].to] = 1;
  profile->symbols = arena_allocate(&profile->arena, count, sizeof *profile->symbols);
  ARRAY_RESERVE(builder->functions, count);
  for (size_t i = 0; i < count; i++) {
    if (!numbers[order[i]])
      continue;
    struct name name = builder->names.list.items[order[i]];
    uint32_t length = (uint32_t)name.length - SYMBOL_OVERHEAD;
    struct symbol symbol = {arena_copy(&profile->arena, name.text + SYMBOL_SPELLING_AT, length),
                            length, symbol_kind_of(&builder->names, order[i])};
    bool is_code = symbol.kind == SYMBOL_CODE;
    if (is_code)
      *ARRAY_PUSH(builder->functions) =
          (struct function){symbol_unescape(&profile->arena, symbol.spelling)};
    *ARRAY_PUSH(builder->owners) = is_code ? (uint32_t)builder->functions.count : 0;
    numbers[order[i]] = profile->symbol_count;
    profile->symbols[profile->symbol_count++] = symbol;
  }
  free(order);
  names_free(&builder->names);
  return numbers;
}

static inline int compare_records_of_one_source(const void *left, const void *right) {
  const struct record *a = left, *b = right;
  if (a->from_offset != b->from_offset)
    return COMPARE(a->from_offset, b->from_offset);
  return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->to_offset, b->to_offset);
}

static void fold_record(void *first, const void *repeat) {
  struct record *a = first, b = *(const struct record *)repeat;
  a->count = count_add(a->count, b.count);
  a->mispredictions = count_add(a->mispredictions, b.mispredictions);
}

/* A counting sort by source, then a small sort within each. */
static bool make_records(const struct builder *builder, const uint32_t *numbers,
                         struct profile *profile) {
  size_t *ends = allocate((size_t)profile->symbol_count + 1, sizeof *ends);
  for (size_t i = 0; i < builder->records.count; i++)
    ends[numbers[builder->records.items[i].from] + 1]++;
  for (uint32_t i = 0; i < profile->symbol_count; i++)
    ends[i + 1] += ends[i];
  struct record *records = arena_allocate(&profile->arena, builder->records.count, sizeof *records);
  for (size_t i = 0; i < builder->records.count; i++) {
    struct record record = builder->records.items[i];
    record.from = numbers[record.from];
    record.to = numbers[record.to];
    records[ends[record.from]++] = record;
  }
  bool saturated = false;
  for (size_t i = 0, start = 0; i < profile->symbol_count; start = ends[i++]) {
    size_t count = sort_and_fold(records + start, ends[i] - start, sizeof *records,
                                 compare_records_of_one_source, fold_record);
    for (size_t at = start; at < start + count; at++) {
      struct record *record = &records[profile->record_count++];
      *record = records[at];
      saturated |= (record->count | record->mispredictions) > COUNT_MAX;
      record->count = MIN(record->count, COUNT_MAX);
      record->mispredictions = MIN(record->mispredictions, COUNT_MAX);
    }
  }
  profile->records = records;
  free(ends);
  return saturated;
}

bool builder_finish(struct builder *builder, struct profile *profile) {
  arena_take(&profile->arena, &builder->arena);
  bool saturated = false;
  if (builder->records.count > 0) {
    uint32_t *numbers = make_symbols(builder, profile);
    saturated = make_records(builder, numbers, profile);
    free(numbers);
  }
  const uint32_t *places = place_functions(builder, profile);
  for (uint32_t i = 0; i < profile->symbol_count; i++)
    profile->symbols[i].function = places[i];
  for (uint32_t f = 0; f < profile->function_count; f++)
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++)
      block_link(&profile->functions[f].blocks[b], places);
  builder_free(builder);
  profile_measure(profile);
  return saturated;
}

void builder_free(struct builder *builder) {
  names_free(&builder->names);
  free(builder->records.items);
  free(builder->functions.items);
  free(builder->owners.items);
  arena_free(&builder->arena);
  *builder = (struct builder){0};
}
