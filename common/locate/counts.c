#include "locate/counts.h"

#include "base/count.h"
#include "base/names.h"
#include "locate/placer.h"

#include <stdio.h>

/* A block ran as often as the most that the profile says of it: what its edges bring, what leaves
 * by them, its entries from outside, or any one of its calls. BOLT adds the entries to the edges,
 * but its instrumentation counts every run of a secondary entry point as an entry. */
static void count_blocks(struct function_counts *counts) {
  const struct cfg *cfg = counts->cfg;
  uint64_t *blocks = counts->blocks;
  for (uint32_t e = 0; e < cfg->edge_count; e++)
    blocks[cfg->edges[e].to] = count_add(blocks[cfg->edges[e].to], counts->edges[e].count);
  const struct call_count *call = counts->calls.items,
                          *end = call ? call + counts->calls.count : NULL;
  for (uint32_t b = 0; b < cfg->block_count; b++) {
    const struct cfg_block *block = &cfg->blocks[b];
    uint64_t leaving = 0, calls = 0;
    for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++)
      leaving = count_add(leaving, counts->edges[e].count);
    for (; call != end && call->instruction < block->first_instruction + block->instruction_count;
         call++) {
      bool same_site = call != counts->calls.items && call[-1].instruction == call->instruction;
      calls = count_add(same_site ? calls : 0, call->count);
      blocks[b] = MAX(blocks[b], calls);
      if (cfg->instructions[call->instruction].kind == INSTRUCTION_BRANCH)
        leaving = count_add(leaving, call->count);
    }
    blocks[b] = MAX(blocks[b], MAX(leaving, counts->entries[b]));
  }
}

void function_counts_free(struct function_counts *counts) {
  free(counts->blocks);
  free(counts->entries);
  free(counts->edges);
  free(counts->samples);
  free(counts->calls.items);
  counts->blocks = counts->entries = counts->samples = NULL;
  counts->edges = NULL;
  counts->exec_count = 0;
  memset(&counts->calls, 0, sizeof counts->calls);
}

static void start_counts(const struct cfg *cfg, struct function_counts *counts) {
  *counts = (struct function_counts){.cfg = cfg};
  counts->blocks = allocate(cfg->block_count, sizeof *counts->blocks);
  counts->entries = allocate(cfg->block_count, sizeof *counts->entries);
  counts->edges = allocate(cfg->edge_count, sizeof *counts->edges);
}

static bool place(const struct locator *locator, uint32_t function, const struct cfg *cfg,
                  struct function_counts *counts) {
  start_counts(cfg, counts);
  if ((profile_has_blocks(locator->profile) ? place_blocks : place_records)(locator, function,
                                                                            counts))
    return true;
  function_counts_free(counts);
  return false;
}

/* A profile may have been made on the graph with the overrun, which only has more blocks and edges.
 * If it fits there, its counts go back to the true graph. */
static bool place_on_overrun(const struct locator *locator, uint32_t function,
                             struct function_counts *counts) {
  const struct cfg *cfg = counts->cfg, *overrun = cfg->overrun;
  struct function_counts placed;
  if (!overrun || overrun->problem || !place(locator, function, overrun, &placed))
    return false;
  start_counts(cfg, counts);
  for (uint32_t b = 0; b < overrun->block_count; b++) {
    uint32_t own = cfg_block_containing(cfg, overrun->blocks[b].offset);
    counts->blocks[own] = count_add(counts->blocks[own], placed.blocks[b]);
    counts->entries[own] = count_add(counts->entries[own], placed.entries[b]);
  }
  for (uint32_t e = 0; e < overrun->edge_count; e++) {
    uint32_t to = cfg_block_at(cfg, overrun->blocks[overrun->edges[e].to].offset);
    counts_add_edge(counts, cfg_block_containing(cfg, overrun->edges[e].source), to,
                    placed.edges[e]);
  }
  counts->calls = placed.calls;
  placed.calls.items = NULL;
  function_counts_free(&placed);
  return true;
}

static bool locate_on(const struct locator *locator, uint32_t function, uint32_t code,
                      struct function_counts *counts) {
  if (code == NO_FUNCTION) {
    *counts = (struct function_counts){FIT_MISSING, "the binary has no function of this name"};
    return false;
  }
  const struct cfg *cfg = binary_cfg(locator->binary, code);
  if (cfg->problem) {
    *counts = (struct function_counts){FIT_UNDECODED, .cfg = cfg};
    snprintf(counts->reason, sizeof counts->reason, "%s", cfg->problem);
    return false;
  }
  if (!place(locator, function, cfg, counts) && !place_on_overrun(locator, function, counts))
    return false;
  counts->exec_count = locator->profile->functions[function].exec_count;
  count_blocks(counts);
  return true;
}

bool locate_function(const struct locator *locator, uint32_t function,
                     struct function_counts *counts) {
  return locate_on(locator, function, locator->functions[function], counts);
}

static uint32_t arrival_in(const struct profile *profile, const struct record *record) {
  return record->to_offset != 0 && record->from != record->to
             ? profile->symbols[record->to].function
             : NO_FUNCTION;
}

static void list_arrivals(struct locator *locator) {
  const struct profile *profile = locator->profile;
  size_t *first = allocate((size_t)profile->function_count + 2, sizeof *first);
  for (size_t i = 0; i < profile->record_count; i++) {
    uint32_t function = arrival_in(profile, &profile->records[i]);
    if (function != NO_FUNCTION)
      first[function + 2]++;
  }
  for (uint32_t f = 0; f < profile->function_count; f++)
    first[f + 2] += first[f + 1];
  size_t count = first[profile->function_count + 1];
  locator->arrivals = allocate(count, sizeof *locator->arrivals);
  for (size_t i = 0; i < profile->record_count && count > 0; i++) {
    uint32_t function = arrival_in(profile, &profile->records[i]);
    if (function != NO_FUNCTION)
      locator->arrivals[first[function + 1]++] = &profile->records[i];
  }
  locator->first_arrivals = first;
}

/* The numbers that LTO gives names change from build to build. So BOLT gives a function without a
 * profile one that is left over, has the same name up to the number, and fits. */
static void match_lto_names(struct locator *locator) {
  const struct profile *profile = locator->profile;
  const elf_symbol_list *functions = &locator->binary->functions;
  struct names prefixes = {0};
  /* For each prefix, a list of the profile's functions, linked through `next`. */
  uint32_t *first = allocate(profile->function_count, sizeof *first);
  uint32_t *next = allocate(profile->function_count, sizeof *next);
  bool *taken = allocate(functions->count, sizeof *taken);
  for (uint32_t f = profile->function_count; f-- > 0;) {
    size_t length =
        locator->functions[f] == NO_FUNCTION ? name_lto_length(profile->functions[f].name) : 0;
    if (locator->functions[f] != NO_FUNCTION)
      taken[locator->functions[f]] = true;
    if (length == 0)
      continue;
    size_t known = prefixes.list.count;
    uint32_t prefix = names_intern(&prefixes, profile->functions[f].name, length);
    next[f] = prefix < known ? first[prefix] : NO_FUNCTION;
    first[prefix] = f;
  }
  for (uint32_t code = 0; code < functions->count && prefixes.list.count > 0; code++) {
    const char *name = functions->items[code].name;
    size_t length = taken[code] ? 0 : name_lto_length(name);
    uint32_t prefix = length ? names_find(&prefixes, name, length) : INDEX_NONE;
    if (prefix == INDEX_NONE)
      continue;
    for (uint32_t *link = &first[prefix]; *link != NO_FUNCTION; link = &next[*link]) {
      struct function_counts counts;
      bool fits = locate_on(locator, *link, code, &counts);
      function_counts_free(&counts);
      if (fits) {
        locator->functions[*link] = code;
        *link = next[*link];
        break;
      }
    }
  }
  names_free(&prefixes);
  free(first);
  free(next);
  free(taken);
}

void locator_init(struct locator *locator, const struct profile *profile,
                  const struct binary *binary) {
  *locator = (struct locator){profile, binary, allocate(profile->function_count, sizeof(uint32_t))};
  for (uint32_t f = 0; f < profile->function_count; f++)
    locator->functions[f] = binary_find_function(binary, profile->functions[f].name);
  list_arrivals(locator);
  match_lto_names(locator);
}

void locator_free(struct locator *locator) {
  free(locator->functions);
  free(locator->arrivals);
  free(locator->first_arrivals);
}
