#include "diff/compare/instructions.h"

#include "base/count.h"

/* BOLT multiplies samples by this before it takes them for a block's count. */
enum { SAMPLE_FACTOR = 1000 };

bool instructions_known(const struct profile *profile, const char *title, struct error *err) {
  for (uint32_t f = 0; f < profile->function_count; f++)
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++)
      if (profile->functions[f].blocks[b].instructions > 0)
        return true;
  if (profile->weight == 0)
    return true;
  return error_at(err, title, 0,
                  "--weight=instructions needs the sizes of blocks, which this profile lacks; "
                  "llvm-bolt BINARY -data PROFILE -w OUT.yaml -o /dev/null adds them");
}

/* Cycles and instructions pile up in long blocks, so BOLT divides those by the block's size. */
static uint64_t sampled_count(const struct header *header, const struct block *block) {
  uint64_t count = count_multiply(block->samples, SAMPLE_FACTOR);
  for (size_t i = 0; i < header->events.count; i++)
    if (strstr(header->events.items[i], "cycles") ||
        strstr(header->events.items[i], "instructions"))
      return count / MAX(block->instructions, 1);
  return count;
}

/* A block ran at least as often as any one edge or direct call left it. */
static uint64_t largest_exit(const struct block *block) {
  uint64_t largest = 0;
  for (uint32_t i = 0; i < block->successor_count; i++)
    largest = MAX(largest, block->successors[i].count);
  for (uint32_t i = 0; i < block->call_count; i++) {
    const struct call *call = &block->calls[i];
    bool indirect = (i > 0 && call[-1].offset == call->offset) ||
                    (i + 1 < block->call_count && call[1].offset == call->offset);
    if (!indirect)
      largest = MAX(largest, call->count);
  }
  return largest;
}

/* By position. The caller frees the array. */
static uint64_t *sum_arrivals(const struct function *function) {
  uint64_t *arrivals = allocate(function->block_count, sizeof *arrivals);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    for (uint32_t i = 0; i < block->successor_count; i++) {
      const struct block *target = function_find_block(function, block->successors[i].target);
      if (!target)
        continue;
      uint64_t *sum = &arrivals[target - function->blocks];
      *sum = count_add(*sum, block->successors[i].count);
    }
  }
  return arrivals;
}

/* After --infer-stale-profile, `exec` is each block's whole count, not its entries from outside. */
static bool has_whole_counts(const struct function *function, const uint64_t *arrivals) {
  for (uint32_t b = 0; b < function->block_count; b++)
    if (function->blocks[b].exec < arrivals[b])
      return false;
  return true;
}

uint64_t instructions_run(const struct header *header, const struct function *function) {
  uint64_t *arrivals = sum_arrivals(function), total = 0;
  bool whole = has_whole_counts(function, arrivals);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    /* The first block's `exec` has the edges that lead back to it. */
    uint64_t count = whole || block->id == 0 ? MAX(block->exec, arrivals[b])
                                             : count_add(block->exec, arrivals[b]);
    count = header->samples ? sampled_count(header, block) : MAX(count, largest_exit(block));
    total = count_add(total, count_multiply(count, block->instructions));
  }
  free(arrivals);
  return total;
}
