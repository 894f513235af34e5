#include "model/builder.h"

#include "base/count.h"
#include "base/threads.h"

#include <stdatomic.h>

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
  uint32_t id = builder_callee(builder, name, length);
  struct function *function = ARRAY_PUSH(builder->functions);
  *function = (struct function){names_text(&builder->names, id)};
  *ARRAY_PUSH(builder->own_names) = id;
  builder->owners.items[id] = (uint32_t)builder->functions.count;
  return function;
}

struct linking {
  struct function *functions;
  const uint32_t *places; /* The function that each name stands for, or NO_FUNCTION. */
};

static void link_functions(void *context, size_t first, size_t end) {
  const struct linking *self = context;
  for (struct function *function = &self->functions[first]; first++ < end; function++)
    for (uint32_t b = 0; b < function->block_count; b++)
      block_link(&function->blocks[b], self->places);
}

static void finish_functions(struct builder *builder, struct profile *profile) {
  size_t count = builder->functions.count;
  uint32_t *by_name = allocate(builder->names.list.count, sizeof *by_name);
  for (uint32_t f = 0; f < count; f++)
    by_name[builder->own_names.items[f]] = f + 1;
  uint32_t *order = names_sorted(&builder->names), *places = allocate(count + 1, sizeof *places);
  profile->functions = arena_allocate(&profile->arena, count, sizeof *profile->functions);
  for (size_t i = 0; i < builder->names.list.count; i++) {
    uint32_t owner = by_name[order[i]];
    if (owner)
      profile->functions[places[owner] = profile->function_count++] =
          builder->functions.items[owner - 1];
  }
  places[0] = NO_FUNCTION;
  for (size_t i = 0; i < builder->owners.count; i++)
    builder->owners.items[i] = places[builder->owners.items[i]];
  threads_share(builder->threads, count, 256, link_functions,
                &(struct linking){profile->functions, builder->owners.items});
  free(by_name);
  free(order);
  free(places);
}

/* Records are grouped by their source with a counting sort. Threads then sort the groups. */
struct source {
  uint32_t number;     /* In the profile. Until then, 1 if some record uses the symbol. */
  uint32_t first, end; /* Its group, in `grouped` and in the profile's records. */
};

enum { AHEAD = 32 }; /* How many records early one is fetched from memory. */

struct sorting {
  const struct record *unsorted;
  struct source *sources; /* For each of the builder's symbols. */
  uint32_t *order, *grouped;
  struct record *records;
  atomic_bool saturated;
};

static int compare_functions(const void *left, const void *right) {
  const struct function *a = left, *b = right;
  return strcmp(a->name, b->name);
}

/* Takes the symbols that records use, and makes a function for each of code. Until the
 * functions are sorted, `fid` holds the symbol of each. */
static void make_symbols(struct builder *builder, struct sorting *sorting,
                         struct profile *profile) {
  size_t count = builder->names.list.count;
  struct symbol *symbols = arena_allocate(&profile->arena, count, sizeof *symbols);
  struct function *functions = arena_allocate(&profile->arena, count, sizeof *functions);
  bool reordered = false;
  for (uint32_t i = 0, records = 0; i < count; i++) {
    uint32_t id = sorting->order[i];
    struct source *source = &sorting->sources[id];
    if (!source->number)
      continue;
    uint32_t number = profile->symbol_count++, group = source->end;
    *source = (struct source){number, records, records};
    records += group;
    char *spelling = (char *)names_text(&builder->names, id) + SYMBOL_SPELLING_AT;
    uint32_t length = (uint32_t)builder->names.list.items[id].length - SYMBOL_OVERHEAD;
    spelling[length] = '\0';
    symbols[number] =
        (struct symbol){spelling, length, symbol_kind_of(&builder->names, id), NO_FUNCTION};
    if (symbols[number].kind != SYMBOL_CODE)
      continue;
    struct function *function = &functions[profile->function_count++];
    *function = (struct function){symbol_unescape(&profile->arena, spelling), .fid = number};
    reordered =
        reordered || (function > functions && compare_functions(function - 1, function) > 0);
  }
  if (reordered)
    sort(functions, profile->function_count, sizeof *functions, compare_functions);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    symbols[functions[f].fid].function = f;
    functions[f].fid = 0;
  }
  profile->symbols = symbols;
  profile->functions = functions;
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

/* Deals the group out over about as many ranges of offsets as it has records, which leaves it
 * nearly sorted. `ends` has room for twice that many. */
static void sort_group(struct sorting *self, struct source *source, uint32_t *ends) {
  const uint32_t *group = self->grouped + source->first;
  struct record *records = self->records + source->first;
  size_t count = source->end - source->first;
  uint64_t largest = 1;
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(&self->unsorted[group[i + AHEAD]].to_offset);
    largest = MAX(largest, self->unsorted[group[i]].from_offset);
  }
  int shift = MAX(__builtin_clzll(count) - __builtin_clzll(largest), 0);
  memset(ends, 0, ((largest >> shift) + 2) * sizeof *ends);
  for (size_t i = 0; i < count; i++)
    ends[(self->unsorted[group[i]].from_offset >> shift) + 1]++;
  for (size_t i = 0; i < largest >> shift; i++)
    ends[i + 1] += ends[i];
  for (size_t i = 0; i < count; i++) {
    struct record record = self->unsorted[group[i]];
    record.from = source->number;
    record.to = self->sources[record.to].number;
    records[ends[record.from_offset >> shift]++] = record;
  }
  count =
      sort_and_fold(records, count, sizeof *records, compare_records_of_one_source, fold_record);
  source->end = source->first + (uint32_t)count;
  for (struct record *record = records; record < records + count; record++) {
    if ((record->count | record->mispredictions) <= COUNT_MAX)
      continue;
    self->saturated = true;
    record->count = MIN(record->count, COUNT_MAX);
    record->mispredictions = MIN(record->mispredictions, COUNT_MAX);
  }
}

static void sort_groups(void *context, size_t first, size_t end) {
  struct sorting *self = context;
  size_t largest = 0;
  for (size_t i = first; i < end; i++)
    largest = MAX(largest, self->sources[self->order[i]].end - self->sources[self->order[i]].first);
  uint32_t *ends = allocate(2 * largest + 2, sizeof *ends);
  for (size_t i = first; i < end; i++) {
    struct source *source = &self->sources[self->order[i]];
    if (source->end > source->first)
      sort_group(self, source, ends);
  }
  free(ends);
}

static bool finish_records(struct builder *builder, struct profile *profile) {
  size_t count = builder->records.count, symbols = builder->names.list.count;
  if (count >= UINT32_MAX)
    out_of_memory();
  const struct record *unsorted = builder->records.items;
  struct source *sources = allocate(symbols, sizeof *sources);
  struct sorting sorting = {unsorted, sources, names_sorted(&builder->names),
                            allocate(count + AHEAD, sizeof(uint32_t)),
                            arena_allocate(&profile->arena, count, sizeof *unsorted)};
  for (size_t i = 0; i < count; i++) {
    sources[unsorted[i].from].number = sources[unsorted[i].to].number = 1;
    sources[unsorted[i].from].end++;
  }
  make_symbols(builder, &sorting, profile);
  for (uint32_t i = 0; i < count; i++)
    sorting.grouped[sources[unsorted[i].from].end++] = i;
  threads_share(builder->threads, symbols, 256, sort_groups, &sorting);
  /* Closes the gaps that folding has left. */
  profile->records = sorting.records;
  for (size_t i = 0; i < symbols; i++) {
    struct source source = sources[sorting.order[i]];
    if (source.first != profile->record_count)
      memmove(profile->records + profile->record_count, profile->records + source.first,
              (source.end - source.first) * sizeof *unsorted);
    profile->record_count += source.end - source.first;
  }
  free(sources);
  free(sorting.order);
  free(sorting.grouped);
  return sorting.saturated;
}

bool builder_finish(struct builder *builder, struct profile *profile) {
  arena_take(&profile->arena, &builder->arena);
  bool saturated = builder->records.count > 0 && finish_records(builder, profile);
  if (builder->functions.count > 0)
    finish_functions(builder, profile);
  arena_take(&profile->arena, &builder->names.arena);
  builder_free(builder);
  profile_measure(profile);
  return saturated;
}

void builder_free(struct builder *builder) {
  names_free(&builder->names);
  free(builder->records.items);
  free(builder->functions.items);
  free(builder->own_names.items);
  free(builder->owners.items);
  arena_free(&builder->arena);
  *builder = (struct builder){0};
}
