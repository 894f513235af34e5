#include "locate/placer.h"

#include "base/count.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool counts_stale(struct function_counts *counts, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(counts->reason, sizeof counts->reason, format, arguments);
  va_end(arguments);
  counts->fit = FIT_STALE;
  return false;
}

static void add_to(struct edge_count *sum, struct edge_count count) {
  sum->count = count_add(sum->count, count.count);
  sum->mispredictions = count_add(sum->mispredictions, count.mispredictions);
}

bool counts_add_edge(struct function_counts *counts, uint32_t from, uint32_t to,
                     struct edge_count count) {
  const struct cfg *cfg = counts->cfg;
  uint32_t edge = cfg_edge_between(cfg, from, to);
  if (edge == CFG_NONE) {
    if (cfg->blocks[from].edge_count != 2)
      return false;
    edge = cfg->blocks[from].first_edge + 1;
    const struct cfg_block *between = &cfg->blocks[cfg->edges[edge].to];
    if (between->edge_count != 1 || cfg->edges[between->first_edge].to != to)
      return false;
    add_to(&counts->edges[between->first_edge], count);
  }
  add_to(&counts->edges[edge], count);
  return true;
}

uint32_t counts_instruction_at(struct function_counts *counts, uint64_t offset) {
  const struct cfg *cfg = counts->cfg;
  uint32_t index = cfg_instruction_at(cfg, offset);
  uint32_t size = cfg->binary->functions.items[cfg->function].code_size;
  if (index == CFG_NONE && offset >= size)
    counts_stale(counts,
                 "+0x%" PRIx64 " is past the end of the function, which has 0x%" PRIx32 " bytes",
                 offset, size);
  else if (index == CFG_NONE)
    counts_stale(counts, "+0x%" PRIx64 " is inside an instruction", offset);
  return index;
}
