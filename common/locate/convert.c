/* YAML knows a call's callee and a block's entries from outside apart, where fdata has one record
 * for both. So the calls are written first, and whatever entries they leave unexplained are written
 * as coming from outside the binary. llvm-bolt then derives the same counts from either file. */
#include "locate/convert.h"

#include "base/count.h"
#include "base/threads.h"
#include "locate/counts.h"
#include "model/builder.h"

/* A record between two of the binary's functions; NO_FUNCTION stands for code outside them. */
typedef ARRAY(struct record) record_list;

/* How often an entry point or a landing pad was entered. */
struct entry_count {
  uint32_t function, offset;
  uint64_t count;
};

typedef ARRAY(struct entry_count) entry_list;

struct part {
  record_list records;
  entry_list entries;
};

struct converter {
  struct locator locator;
  struct part *parts; /* For each thread. */
  struct builder builder;
  uint32_t *symbols; /* For each of the binary's functions: its symbol plus one, or 0. */
};

static uint32_t symbol_of(struct converter *converter, uint32_t function) {
  if (function == NO_FUNCTION)
    return builder_symbol(&converter->builder, SYMBOL_OUTSIDE, "[unknown]");
  if (converter->symbols[function] == 0)
    converter->symbols[function] =
        1 + builder_symbol(&converter->builder, SYMBOL_CODE,
                           converter->locator.binary->functions.items[function].name);
  return converter->symbols[function] - 1;
}

static void rename_records(struct converter *converter) {
  const struct profile *profile = converter->locator.profile;
  uint32_t *renamed = allocate(profile->symbol_count, sizeof *renamed);
  struct arena scratch = {0};
  for (uint32_t s = 0; s < profile->symbol_count; s++) {
    const struct symbol *symbol = &profile->symbols[s];
    const char *name = symbol_unescape(&scratch, symbol->spelling);
    uint32_t function = NO_FUNCTION;
    if (symbol->kind == SYMBOL_CODE)
      function = converter->locator.functions[symbol->function];
    else if (symbol->kind == SYMBOL_MEMORY)
      function = binary_find_function(converter->locator.binary, name);
    if (function != NO_FUNCTION)
      name = converter->locator.binary->functions.items[function].name;
    renamed[s] = builder_symbol(&converter->builder, symbol->kind, name);
  }
  for (size_t i = 0; i < profile->record_count; i++) {
    struct record record = profile->records[i];
    record.from = renamed[record.from];
    record.to = renamed[record.to];
    builder_add_record(&converter->builder, record);
  }
  arena_free(&scratch);
  free(renamed);
}

static void add_record(struct part *part, struct record record) {
  if (record.count > 0)
    *ARRAY_PUSH(part->records) = record;
}

/* YAML names no callee that has no entry of its own, such as a PLT stub. The instruction does. */
static void add_call(const struct locator *locator, const struct cfg *cfg,
                     const struct call_count *call, struct part *part) {
  const struct instruction *instruction = &cfg->instructions[call->instruction];
  struct record record = {cfg->function, NO_FUNCTION,         instruction->offset, 0,
                          call->count,   call->mispredictions};
  if (call->callee != NO_FUNCTION && (record.to = locator->functions[call->callee]) != NO_FUNCTION)
    record.to_offset = call->callee_offset;
  else if (instruction_is_direct(instruction) &&
           (record.to = binary_function_at(cfg->binary, instruction->target)) != NO_FUNCTION)
    record.to_offset = instruction->target - cfg->binary->functions.items[record.to].address;
  /* YAML lists a jump to the function's own start as a call too. */
  if (!instruction->has_jump_table || record.to != cfg->function || record.to_offset != 0)
    add_record(part, record);
}

static void add_branches(const struct locator *locator, const struct function_counts *counts,
                         struct part *part) {
  const struct cfg *cfg = counts->cfg;
  for (uint32_t e = 0; e < cfg->edge_count; e++) {
    const struct cfg_edge *edge = &cfg->edges[e];
    add_record(part, (struct record){cfg->function, cfg->function, edge->source,
                                     cfg->blocks[edge->to].offset, counts->edges[e].count,
                                     counts->edges[e].mispredictions});
  }
  for (size_t i = 0; i < counts->calls.count; i++)
    add_call(locator, cfg, &counts->calls.items[i], part);
  for (uint32_t b = 1; b < cfg->block_count; b++)
    if (counts->entries[b] > 0)
      *ARRAY_PUSH(part->entries) =
          (struct entry_count){cfg->function, cfg->blocks[b].offset, counts->entries[b]};
}

static void convert_function(void *context, size_t function, unsigned thread) {
  struct converter *converter = context;
  const struct profile *profile = converter->locator.profile;
  struct part *part = &converter->parts[thread];
  struct function_counts counts;
  bool fits = locate_function(&converter->locator, (uint32_t)function, &counts);
  const struct cfg *cfg = counts.cfg;
  if (profile->header.samples) {
    for (uint32_t b = 0; fits && b < cfg->block_count; b++)
      add_record(part, (struct record){cfg->function, cfg->function, cfg->blocks[b].offset, 0,
                                       counts.blocks[b]});
  } else if (fits || counts.fit == FIT_UNDECODED) {
    *ARRAY_PUSH(part->entries) =
        (struct entry_count){cfg->function, 0, profile->functions[function].exec_count};
    if (fits)
      add_branches(&converter->locator, &counts, part);
  }
  function_counts_free(&counts);
}

static int compare_entries(const void *a, const void *b) {
  const struct entry_count *left = a, *right = b;
  return left->function != right->function ? COMPARE(left->function, right->function)
                                           : COMPARE(left->offset, right->offset);
}

static void fold_entries(void *into, const void *from) {
  struct entry_count *sum = into;
  sum->count = count_add(sum->count, ((const struct entry_count *)from)->count);
}

/* Aliases have an entry each. */
static void gather_entries(const struct converter *converter, unsigned threads,
                           entry_list *entries) {
  for (unsigned t = 0; t < threads; t++)
    for (size_t i = 0; i < converter->parts[t].entries.count; i++)
      *ARRAY_PUSH(*entries) = converter->parts[t].entries.items[i];
  entries->count = sort_and_fold(entries->items, entries->count, sizeof *entries->items,
                                 compare_entries, fold_entries);
}

static struct entry_count *find_entry(const entry_list *entries, uint32_t function,
                                      uint64_t offset) {
  struct entry_count key = {function, (uint32_t)offset};
  return entries->count ? bsearch(&key, entries->items, entries->count, sizeof key, compare_entries)
                        : NULL;
}

static void take_record(struct converter *converter, struct record record,
                        const entry_list *entries) {
  bool enters = record.from != record.to || record.to_offset == 0;
  struct entry_count *entry = enters ? find_entry(entries, record.to, record.to_offset) : NULL;
  if (entry)
    entry->count -= MIN(entry->count, record.count);
  record.from = symbol_of(converter, record.from);
  record.to = symbol_of(converter, record.to);
  builder_add_record(&converter->builder, record);
}

static int compare_records(const void *a, const void *b) {
  const struct record *left = a, *right = b;
  if (left->from != right->from)
    return COMPARE(left->from, right->from);
  if (left->from_offset != right->from_offset)
    return COMPARE(left->from_offset, right->from_offset);
  if (left->to != right->to)
    return COMPARE(left->to, right->to);
  return left->to_offset != right->to_offset ? COMPARE(left->to_offset, right->to_offset)
                                             : COMPARE(left->count, right->count);
}

/* Instrumentation writes a jump to a secondary entry point as going to the function's start, and so
 * raises its count. Where that count still has room for the jump, we write the same. */
static void take_side_entries(struct converter *converter, record_list *records,
                              const entry_list *entries) {
  sort(records->items, records->count, sizeof *records->items, compare_records);
  for (size_t i = 0; i < records->count; i++) {
    struct record record = records->items[i];
    const struct entry_count *start = find_entry(entries, record.to, 0);
    if (start && start->count >= record.count)
      record.to_offset = 0;
    take_record(converter, record, entries);
  }
  free(records->items);
}

static void convert_blocks(struct converter *converter, unsigned threads) {
  size_t count = converter->locator.profile->function_count;
  threads = threads_for(threads, count);
  converter->parts = allocate(threads, sizeof *converter->parts);
  converter->symbols =
      allocate(converter->locator.binary->functions.count, sizeof *converter->symbols);
  threads_run(threads, count, convert_function, converter);
  entry_list entries = {0};
  record_list side_entries = {0};
  gather_entries(converter, threads, &entries);
  for (struct part *part = converter->parts; part < converter->parts + threads; part++) {
    for (size_t i = 0; i < part->records.count; i++) {
      struct record record = part->records.items[i];
      if (record.from != record.to && record.to_offset != 0)
        *ARRAY_PUSH(side_entries) = record;
      else
        take_record(converter, record, &entries);
    }
    free(part->records.items);
    free(part->entries.items);
  }
  take_side_entries(converter, &side_entries, &entries);
  for (size_t i = 0; i < entries.count; i++) {
    const struct entry_count *entry = &entries.items[i];
    if (entry->count > 0)
      take_record(converter,
                  (struct record){NO_FUNCTION, entry->function, 0, entry->offset, entry->count},
                  &(entry_list){0});
  }
  free(entries.items);
  free(converter->parts);
  free(converter->symbols);
}

struct profile *profile_to_fdata(const struct profile *profile, const struct binary *binary,
                                 unsigned threads) {
  struct converter converter = {0};
  locator_init(&converter.locator, profile, binary);
  if (profile_has_blocks(profile))
    convert_blocks(&converter, threads);
  else
    rename_records(&converter);
  struct profile *result = profile_new();
  const struct header *from = &profile->header;
  result->header = (struct header){FORMAT_FDATA, from->samples, from->bolted,
                                   .source = from->source, .events_source = from->events_source};
  for (size_t i = 0; i < from->events.count && (from->samples || !profile_has_blocks(profile)); i++)
    strings_add(&result->header.events, from->events.items[i]);
  builder_finish(&converter.builder, result);
  locator_free(&converter.locator);
  return result;
}
