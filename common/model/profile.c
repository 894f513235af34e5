#include "model/profile.h"

#include "base/count.h"

struct profile *profile_new(void) {
  return allocate(1, sizeof(struct profile));
}

void profile_free(struct profile *profile) {
  if (!profile)
    return;
  header_free(&profile->header);
  arena_free(&profile->arena);
  free(profile);
}

static int compare_name_with_function(const void *name, const void *function) {
  return strcmp(name, ((const struct function *)function)->name);
}

uint32_t profile_find(const struct profile *profile, const char *name) {
  if (profile->function_count == 0)
    return NO_FUNCTION;
  const struct function *found = bsearch(name, profile->functions, profile->function_count,
                                         sizeof *found, compare_name_with_function);
  return found ? (uint32_t)(found - profile->functions) : NO_FUNCTION;
}

uint32_t profile_symbol_function(const struct profile *profile, uint32_t symbol) {
  if (profile->symbols[symbol].kind != SYMBOL_MEMORY)
    return profile->symbols[symbol].function;
  struct arena scratch = {0};
  uint32_t function =
      profile_find(profile, symbol_unescape(&scratch, profile->symbols[symbol].spelling));
  arena_free(&scratch);
  return function;
}

static int compare_id_with_block(const void *id, const void *block) {
  return COMPARE(*(const uint32_t *)id, ((const struct block *)block)->id);
}

struct block *function_find_block(const struct function *function, uint32_t id) {
  if (function->block_count == 0)
    return NULL;
  return bsearch(&id, function->blocks, function->block_count, sizeof *function->blocks,
                 compare_id_with_block);
}

bool profile_has_blocks(const struct profile *profile) {
  return header_location(&profile->header) == LOCATION_BLOCK;
}

static void fold_call(void *first, const void *repeat) {
  struct call *a = first, b = *(const struct call *)repeat;
  a->count = count_add_capped(a->count, b.count);
  a->mispredictions = count_add_capped(a->mispredictions, b.mispredictions);
}

static void fold_successor(void *first, const void *repeat) {
  struct successor *a = first, b = *(const struct successor *)repeat;
  a->count = count_add_capped(a->count, b.count);
  a->mispredictions = count_add_capped(a->mispredictions, b.mispredictions);
}

void block_link(struct block *block, const uint32_t *functions) {
  for (uint32_t i = 0; i < block->call_count; i++)
    if (block->calls[i].callee != NO_FUNCTION)
      block->calls[i].callee = functions[block->calls[i].callee];
  block->call_count = (uint32_t)sort_and_fold(block->calls, block->call_count, sizeof(struct call),
                                              call_compare, fold_call);
  block->successor_count =
      (uint32_t)sort_and_fold(block->successors, block->successor_count, sizeof(struct successor),
                              successor_compare, fold_successor);
}

void profile_trim_functions(struct profile *profile, const bool *kept) {
  uint32_t *numbers = allocate(profile->function_count, sizeof *numbers), count = 0;
  for (uint32_t f = 0; f < profile->function_count; f++) {
    numbers[f] = kept[f] ? count : NO_FUNCTION;
    if (kept[f])
      profile->functions[count++] = profile->functions[f];
  }
  profile->function_count = count;
  for (uint32_t f = 0; f < count; f++)
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++)
      block_link(&profile->functions[f].blocks[b], numbers);
  free(numbers);
}

static uint64_t weigh_blocks(const struct function *function, bool samples) {
  uint64_t weight = 0;
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    if (samples) {
      weight = count_add(weight, block->samples);
      continue;
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
      weight = count_add(weight, block->successors[i].count);
    for (uint32_t i = 0; i < block->call_count; i++)
      weight = count_add(weight, block->calls[i].count);
  }
  return weight;
}

static void measure_record(struct profile *profile, struct record *record) {
  uint32_t from = profile->symbols[record->from].function;
  uint32_t to = record_callee(profile, record);
  if (from != NO_FUNCTION) {
    struct function *source = &profile->functions[from];
    if (source->record_count++ == 0)
      source->records = record;
    source->weight = count_add(source->weight, record->count);
  }
  if (to == NO_FUNCTION)
    return;
  struct function *target = &profile->functions[to];
  target->exec_count = count_add(target->exec_count, record->count);
  if (from == NO_FUNCTION)
    target->extern_count = count_add(target->extern_count, record->count);
}

void profile_measure(struct profile *profile) {
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function *function = &profile->functions[f];
    function->weight = weigh_blocks(function, profile->header.samples);
    if (!profile_has_blocks(profile))
      function->exec_count = function->extern_count = function->record_count = 0;
  }
  for (size_t i = 0; i < profile->record_count; i++)
    measure_record(profile, &profile->records[i]);
  profile->weight = 0;
  for (uint32_t f = 0; f < profile->function_count; f++)
    profile->weight = count_add(profile->weight, profile->functions[f].weight);
}
