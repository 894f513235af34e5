#include "model/trim.h"

#include "base/count.h"

static void renumber_calls(struct block *block, const uint32_t *numbers) {
  for (uint32_t i = 0; i < block->call_count; i++)
    if (block->calls[i].callee != NO_FUNCTION)
      block->calls[i].callee = numbers[block->calls[i].callee];
  sort(block->calls, block->call_count, sizeof *block->calls, call_compare);
  uint32_t count = 0;
  for (uint32_t i = 0; i < block->call_count; i++) {
    struct call call = block->calls[i];
    if (count > 0 && call_compare(&block->calls[count - 1], &call) == 0) {
      const struct call *same = &block->calls[--count];
      call.count = MIN(call.count + same->count, COUNT_MAX);
      call.mispredictions = MIN(call.mispredictions + same->mispredictions, COUNT_MAX);
    }
    block->calls[count++] = call;
  }
  block->call_count = count;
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
      renumber_calls(&profile->functions[f].blocks[b], numbers);
  free(numbers);
}
