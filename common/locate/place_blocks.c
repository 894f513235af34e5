/* Lays YAML over a graph, by block ids, as llvm-bolt's reader does. BOLT also compares a hash of
 * the function's opcodes, which we cannot compute without LLVM's names for them. The number of
 * instructions in each listed block stands in for it: if that differs, so does the hash. */
#include "locate/placer.h"

#include "base/count.h"

#include <inttypes.h>
#include <stdio.h>

struct placing {
  const struct locator *locator;
  uint32_t function;
  struct function_counts *counts;
  uint32_t *order; /* The graph's block for each id; NULL in address order. */
  uint32_t id_count;
};

static uint32_t block_with_id(const struct placing *placing, uint32_t id) {
  if (id < placing->id_count)
    return placing->order ? placing->order[id] : id;
  counts_stale(placing->counts, "there is no block %" PRIu32, id);
  return CFG_NONE;
}

/* The offset of the callee's entry point with the call's number; 0 if there is none. */
static uint32_t entry_offset(const struct locator *locator, const struct call *call) {
  if (call->disc == 0 || call->callee == NO_FUNCTION ||
      locator->functions[call->callee] == NO_FUNCTION)
    return 0;
  const struct cfg *callee = binary_cfg(locator->binary, locator->functions[call->callee]);
  for (uint32_t b = 0, number = 0; b < callee->block_count; b++)
    if (callee->blocks[b].is_entry && number++ == call->disc)
      return callee->blocks[b].offset;
  return 0;
}

static bool place_calls(const struct placing *placing, const struct block *listed, uint32_t b) {
  struct function_counts *counts = placing->counts;
  const struct cfg *cfg = counts->cfg;
  for (uint32_t i = 0; i < listed->call_count; i++) {
    const struct call *call = &listed->calls[i];
    uint64_t offset = (uint64_t)cfg->blocks[b].offset + call->offset;
    uint32_t index =
        call->offset < cfg->blocks[b].size ? cfg_instruction_at(cfg, offset) : CFG_NONE;
    if (index == CFG_NONE ||
        !(instruction_is_call(&cfg->instructions[index]) || cfg->instructions[index].is_indirect))
      return counts_stale(counts, "block %" PRIu32 " has no call at +0x%" PRIx64, listed->id,
                          offset);
    *ARRAY_PUSH(counts->calls) =
        (struct call_count){index, call->callee, entry_offset(placing->locator, call), call->count,
                            call->mispredictions};
  }
  return true;
}

/* The hash leaves out jumps within the function. Depth-first ids do not depend on the layout
 * either, so BOLT keeps the counts of blocks that were only moved, and gained or lost a jump by
 * that. */
static bool has_length(const struct placing *placing, uint32_t b, uint32_t length) {
  const struct cfg *cfg = placing->counts->cfg;
  const struct cfg_block *block = &cfg->blocks[b];
  if (length == 0 || length == block->instruction_count)
    return true;
  if (!placing->order || block->edge_count == 0 || cfg_last_instruction(cfg, b)->has_jump_table)
    return false;
  bool falls_through = cfg->edges[block->first_edge + block->edge_count - 1].fall_through;
  return length == (falls_through ? block->instruction_count + 1 : block->instruction_count - 1);
}

/* perf2bolt joins a jump that it cannot follow to every block that data points to. llvm-bolt has no
 * such edges, and their counts are kept as fdata has them. */
static bool place_guessed_edge(const struct placing *placing, uint32_t from, uint32_t to,
                               struct edge_count count) {
  struct function_counts *counts = placing->counts;
  const struct cfg *cfg = counts->cfg;
  const struct instruction *jump = cfg_last_instruction(cfg, from);
  if (cfg->is_simple || jump->kind != INSTRUCTION_JUMP || !jump->is_indirect)
    return false;
  if (count.count > 0)
    *ARRAY_PUSH(counts->calls) =
        (struct call_count){(uint32_t)(jump - cfg->instructions), placing->function,
                            cfg->blocks[to].offset, count.count, count.mispredictions};
  counts->blocks[to] = count_add(counts->blocks[to], count.count);
  return true;
}

static bool place_block(const struct placing *placing, const struct block *listed) {
  struct function_counts *counts = placing->counts;
  uint32_t b = block_with_id(placing, listed->id);
  if (b == CFG_NONE)
    return false;
  const struct cfg_block *block = &counts->cfg->blocks[b];
  if (!has_length(placing, b, listed->instructions))
    return counts_stale(counts,
                        "block %" PRIu32 " has %" PRIu32 " instructions in the binary and %" PRIu32
                        " in the profile",
                        listed->id, block->instruction_count, listed->instructions);
  if (placing->locator->profile->header.samples) {
    counts->blocks[b] = listed->samples;
    return true;
  }
  if (b > 0 && (block->is_entry || block->is_landing_pad))
    counts->entries[b] = listed->exec;
  for (uint32_t i = 0; i < listed->successor_count; i++) {
    const struct successor *successor = &listed->successors[i];
    uint32_t to = block_with_id(placing, successor->target);
    if (to == CFG_NONE)
      return false;
    struct edge_count count = {successor->count, successor->mispredictions};
    if (!counts_add_edge(counts, b, to, count) && !place_guessed_edge(placing, b, to, count))
      return counts_stale(counts, "nothing leads from block %" PRIu32 " to block %" PRIu32,
                          listed->id, successor->target);
  }
  return place_calls(placing, listed, b);
}

static int compare_calls(const void *a, const void *b) {
  const struct call_count *left = a, *right = b;
  if (left->instruction != right->instruction)
    return COMPARE(left->instruction, right->instruction);
  return left->callee != right->callee ? COMPARE(left->callee, right->callee)
                                       : COMPARE(left->callee_offset, right->callee_offset);
}

bool place_blocks(const struct locator *locator, uint32_t function,
                  struct function_counts *counts) {
  const struct function *own = &locator->profile->functions[function];
  const struct cfg *cfg = counts->cfg;
  if (!locator->profile->header.samples)
    counts->entries[0] = own->exec_count;
  if (own->nblocks == 0 && own->block_count == 0 && !cfg->is_simple)
    return true; /* BOLT had no graph for it. */
  if (own->nblocks != cfg->block_count)
    return counts_stale(counts,
                        "it has %" PRIu32 " blocks in the binary and %" PRIu32 " in the profile",
                        cfg->block_count, own->nblocks);
  struct placing placing = {locator, function, counts, NULL, cfg->block_count};
  if (locator->profile->header.dfs_order) {
    placing.order = allocate(cfg->block_count, sizeof *placing.order);
    placing.id_count = cfg_dfs_order(cfg, placing.order);
  }
  bool fits = true;
  for (uint32_t i = 0; i < own->block_count && fits; i++)
    fits = place_block(&placing, &own->blocks[i]);
  sort_nearly_sorted(counts->calls.items, counts->calls.count, sizeof *counts->calls.items,
                     compare_calls);
  /* Nor does llvm-bolt call such a function stale. */
  if (!fits && !cfg->is_simple) {
    counts->fit = FIT_UNDECODED;
    snprintf(counts->reason, sizeof counts->reason, "%s",
             "BOLT cannot follow its jumps, and perf2bolt may have guessed other edges");
  }
  free(placing.order);
  return fits;
}
