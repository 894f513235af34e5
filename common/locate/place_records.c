/* Lays fdata over a graph. Which records fit is decided as in llvm-bolt's reader, which forgives a
 * good deal for the sake of old profiles and of those taken on an optimised binary. A record that
 * it does not forgive makes the whole function stale. Plain samples, which BOLT never checks, must
 * lie at the start of an instruction. */
#include "locate/placer.h"

#include "base/count.h"

#include <inttypes.h>

static bool is_transfer(const struct instruction *instruction) {
  return instruction->kind >= INSTRUCTION_CALL && instruction->kind != INSTRUCTION_TRAP;
}

/* The last instruction of the block that is no padding, or else its first. */
static uint32_t last_real_instruction(const struct cfg *cfg, uint32_t block) {
  uint32_t first = cfg->blocks[block].first_instruction,
           i = first + cfg->blocks[block].instruction_count - 1;
  while (i > first && cfg->instructions[i].kind == INSTRUCTION_NOP)
    i--;
  return i;
}

/* BOLT remembers the offsets of these instructions alone. */
static bool can_start_record(const struct cfg *cfg, uint32_t block, uint32_t index) {
  const struct instruction *instruction = &cfg->instructions[index];
  return is_transfer(instruction) || instruction->kind == INSTRUCTION_NOP ||
         instruction->is_prefix || index == last_real_instruction(cfg, block);
}

static void add_call(const struct profile *profile, const struct record *record,
                     uint32_t instruction, struct function_counts *counts) {
  *ARRAY_PUSH(counts->calls) =
      (struct call_count){instruction, profile->symbols[record->to].function,
                          (uint32_t)record->to_offset, record->count, record->mispredictions};
}

static bool place_call(const struct profile *profile, const struct record *record,
                       struct function_counts *counts) {
  const struct cfg *cfg = counts->cfg;
  if (profile->header.bolted) {
    uint32_t index = cfg_instruction_containing(cfg, record->from_offset);
    if (index != CFG_NONE && is_transfer(&cfg->instructions[index]))
      add_call(profile, record, index, counts);
    return true;
  }
  uint32_t index = counts_instruction_at(counts, record->from_offset);
  if (index == CFG_NONE)
    return false;
  if (!is_transfer(&cfg->instructions[index]))
    return counts_stale(counts, "+0x%" PRIx64 " is not a call, a branch or a return",
                        record->from_offset);
  add_call(profile, record, index, counts);
  return true;
}

enum arrival { ARRIVES, ARRIVES_AT_JUMP, ARRIVES_NOWHERE };

/* A branch may land after the padding at the start of `*block`, or in the padding at its end, which
 * counts as the next block. */
static enum arrival find_arrival(const struct cfg *cfg, uint64_t offset, uint32_t *block) {
  const struct cfg_block *found = &cfg->blocks[*block];
  if (offset == found->offset)
    return ARRIVES;
  const struct instruction *first = &cfg->instructions[found->first_instruction],
                           *last = cfg_last_instruction(cfg, *block);
  while (first < last && first->kind == INSTRUCTION_NOP)
    first++;
  if (offset == first->offset && first->kind != INSTRUCTION_NOP)
    return ARRIVES;
  if (offset == last->offset && last->kind == INSTRUCTION_JUMP && !last->is_indirect &&
      !last->is_tail_call)
    return ARRIVES_AT_JUMP;
  /* BOLT does not know where the last instruction of the last block lies, but that has no next. */
  return offset > last->offset && ++*block < cfg->block_count ? ARRIVES : ARRIVES_NOWHERE;
}

/* Recursion, and jumps whose table BOLT did not find, have records but no edges. */
static void place_without_edge(const struct profile *profile, const struct record *record,
                               uint32_t index, uint32_t to, struct function_counts *counts) {
  if (index == CFG_NONE)
    return;
  const struct instruction *instruction = &counts->cfg->instructions[index];
  if (!instruction->is_indirect &&
      !(instruction->kind == INSTRUCTION_CALL && record->to_offset == 0))
    return;
  add_call(profile, record, index, counts);
  if (to != 0)
    counts->blocks[to] = count_add(counts->blocks[to], record->count);
}

static bool place_branch(const struct profile *profile, const struct record *record,
                         struct function_counts *counts) {
  const struct cfg *cfg = counts->cfg;
  uint64_t source = record->from_offset, target = record->to_offset;
  uint32_t from = cfg_block_containing(cfg, source), to = cfg_block_containing(cfg, target);
  if (from == CFG_NONE || to == CFG_NONE)
    return counts_instruction_at(counts, from == CFG_NONE ? source : target) != CFG_NONE;
  uint32_t index = cfg_instruction_at(cfg, source);
  /* Where no instruction starts, a plain one stands in. */
  struct instruction instruction =
      index != CFG_NONE ? cfg->instructions[index] : (struct instruction){0};
  bool calls = instruction_is_call(&instruction) || instruction.is_indirect;
  if (cfg->blocks[from].edge_count == 0 || (target == 0 && instruction.kind == INSTRUCTION_CALL)) {
    place_without_edge(profile, record, index, to, counts);
    return true;
  }
  struct edge_count count = {record->count, record->mispredictions};
  if (source == target) { /* BOLT drops it, whether or not the instruction is a loop. */
    if (instruction.target == cfg->address + target)
      counts_add_edge(counts, from, to, count);
    return true;
  }
  /* A branch that BOLT made a no-op falls through in the middle of its block. */
  if (instruction.kind == INSTRUCTION_NOP && instruction.target &&
      target == source + instruction.length && from == to)
    return true;
  enum arrival arrival = find_arrival(cfg, target, &to);
  if (arrival == ARRIVES_AT_JUMP)
    return true;
  bool starts_well = index != CFG_NONE && can_start_record(cfg, from, index);
  if (!starts_well && !(profile->header.bolted && source == cfg->blocks[from].offset))
    return counts_instruction_at(counts, source) != CFG_NONE &&
           counts_stale(counts, "+0x%" PRIx64 " is not a branch, nor the end of a block", source);
  if (arrival == ARRIVES_NOWHERE)
    return counts_instruction_at(counts, target) != CFG_NONE &&
           counts_stale(counts, "+0x%" PRIx64 " is not the start of a block", target);
  if (calls && cfg->blocks[to].is_entry && cfg_edge_between(cfg, from, to) == CFG_NONE) {
    place_without_edge(profile, record, index, to, counts);
    return true;
  }
  return counts_add_edge(counts, from, to, count) || (profile->header.bolted && from == to) ||
         counts_stale(counts, "nothing leads from +0x%" PRIx64 " to +0x%" PRIx64, source, target);
}

static bool place_sample(const struct profile *profile, const struct record *record,
                         struct function_counts *counts) {
  uint32_t index = profile->header.bolted
                       ? cfg_instruction_containing(counts->cfg, record->from_offset)
                       : counts_instruction_at(counts, record->from_offset);
  if (index == CFG_NONE)
    return profile->header.bolted;
  uint32_t block = cfg_block_containing(counts->cfg, record->from_offset);
  counts->samples[index] = count_add(counts->samples[index], record->count);
  counts->blocks[block] = count_add(counts->blocks[block], record->count);
  return true;
}

static void place_entries(const struct locator *locator, uint32_t function,
                          struct function_counts *counts) {
  const struct cfg *cfg = counts->cfg;
  counts->entries[0] = locator->profile->functions[function].exec_count;
  for (size_t i = locator->first_arrivals[function]; i < locator->first_arrivals[function + 1];
       i++) {
    const struct record *record = locator->arrivals[i];
    uint32_t b = cfg_block_at(cfg, record->to_offset);
    if (b != CFG_NONE && b != 0 && (cfg->blocks[b].is_entry || cfg->blocks[b].is_landing_pad))
      counts->entries[b] = count_add(counts->entries[b], record->count);
  }
}

bool place_records(const struct locator *locator, uint32_t function,
                   struct function_counts *counts) {
  const struct profile *profile = locator->profile;
  const struct function *own = &profile->functions[function];
  if (profile->header.samples)
    counts->samples = allocate(counts->cfg->instruction_count, sizeof *counts->samples);
  else
    place_entries(locator, function, counts);
  for (const struct record *record = own->records; record != own->records + own->record_count;
       record++)
    if (!(profile->header.samples      ? place_sample
          : record->from == record->to ? place_branch
                                       : place_call)(profile, record, counts))
      return false;
  return true;
}
