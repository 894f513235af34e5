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
  return profile->header.format == FORMAT_YAML || profile->header.format == FORMAT_DUMP;
}

size_t function_name_length(const char *name, size_t length) {
  if (length == 0 || name[length - 1] != ')')
    return length;
  size_t digits = length - 1;
  while (digits > 0 && name[digits - 1] >= '0' && name[digits - 1] <= '9')
    digits--;
  bool suffix = digits > 2 && digits < length - 1 && memcmp(name + digits - 2, "(*", 2) == 0;
  return suffix ? digits - 2 : length;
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
  uint32_t to = profile->symbols[record->to].function;
  if (from != NO_FUNCTION) {
    struct function *source = &profile->functions[from];
    if (source->record_count++ == 0)
      source->records = record;
    source->weight = count_add(source->weight, record->count);
  }
  if (to == NO_FUNCTION || record->to_offset != 0 || profile->header.samples)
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
      *function = (struct function){.name = function->name};
  }
  for (size_t i = 0; i < profile->record_count; i++)
    measure_record(profile, &profile->records[i]);
  profile->weight = 0;
  for (uint32_t f = 0; f < profile->function_count; f++)
    profile->weight = count_add(profile->weight, profile->functions[f].weight);
}
