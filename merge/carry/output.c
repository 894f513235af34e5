#include "merge/carry/output.h"

#include "merge/breadth.h"

/* With fewer calls, a guess would be mostly rounding. */
enum { LEAST_CALLS_TO_GUESS = 8 };

static uint32_t symbol_for(struct carrier *self, uint32_t function) {
  if (function == NO_FUNCTION)
    return builder_symbol(self->builder, SYMBOL_OUTSIDE, "[unknown]");
  if (!self->symbols[function])
    self->symbols[function] =
        1 + builder_symbol(self->builder, SYMBOL_CODE, symbol_of(self, NEW, function)->name);
  return self->symbols[function] - 1;
}

void write_carried(struct carrier *self, struct carried_record record) {
  if (record.from != NO_FUNCTION)
    self->arrivals[record.from].has_counts = true;
  if (record.to != NO_FUNCTION && record.to_offset == 0)
    self->arrivals[record.to].calls = count_add(self->arrivals[record.to].calls, record.count);
  uint32_t from = symbol_for(self, record.from), to = symbol_for(self, record.to);
  builder_add_record(self->builder, (struct record){from, to, record.from_offset, record.to_offset,
                                                    record.count, record.mispredictions});
}

/* A call whose caller is not carried still counts for its callee, as a call from outside. */
void write_as_outside_call(struct carrier *self, const struct record *record, uint64_t count) {
  uint32_t callee = self->source.locator.profile->symbols[record->to].function;
  uint32_t old = callee == NO_FUNCTION ? callee : self->source.locator.functions[callee];
  uint32_t new = old == NO_FUNCTION ? old : self->source.matching.partners[OLD][old];
  if (new != NO_FUNCTION && count > 0 && !self->source.locator.profile->header.samples &&
      (record->to_offset == 0 || (self->unchanged[old] && record->to != record->from)))
    write_carried(self,
                  (struct carried_record){NO_FUNCTION, new, 0, (uint32_t)record->to_offset, count,
                                          count == record->count ? record->mispredictions : 0});
}

/* A memory record stays with unchanged code, as long as its data has a name. */
static void write_memory_record(struct carrier *self, const struct record *record) {
  const struct symbol *symbols = self->source.locator.profile->symbols;
  struct arena *arena = &self->builder->arena;
  uint32_t old = binary_find_function(self->source.locator.binary,
                                      symbol_unescape(arena, symbols[record->from].spelling));
  if (old == NO_FUNCTION || !self->unchanged[old] || symbols[record->to].kind != SYMBOL_MEMORY)
    return;
  struct record copy = *record;
  const char *name = symbol_of(self, NEW, self->source.matching.partners[OLD][old])->name;
  copy.from = builder_symbol(self->builder, SYMBOL_MEMORY, name);
  copy.to = builder_symbol(self->builder, SYMBOL_MEMORY,
                           symbol_unescape(arena, symbols[record->to].spelling));
  builder_add_record(self->builder, copy);
}

void write_ownerless_records(struct carrier *self) {
  const struct profile *profile = self->source.locator.profile;
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    const struct symbol *from = &profile->symbols[record->from];
    if (from->kind == SYMBOL_MEMORY)
      write_memory_record(self, record);
    else if (from->kind == SYMBOL_OUTSIDE)
      write_as_outside_call(self, record, record->count);
  }
}

void add_estimate(struct carrier *self, struct carried_record record, uint64_t part,
                  uint64_t whole) {
  record.count = count_scale(record.count, part, whole);
  record.mispredictions = count_scale(record.mispredictions, part, whole);
  if (record.count > 0)
    *ARRAY_PUSH(self->estimated) = record;
}

static int compare_places(const void *left, const void *right) {
  const struct carried_record *a = left, *b = right;
  if (a->from != b->from)
    return COMPARE(a->from, b->from);
  if (a->from_offset != b->from_offset)
    return COMPARE(a->from_offset, b->from_offset);
  return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->to_offset, b->to_offset);
}

static void fold_records(void *into, const void *from) {
  struct carried_record *a = into;
  const struct carried_record *b = from;
  a->count = count_add(a->count, b->count);
  a->mispredictions = count_add(a->mispredictions, b->mispredictions);
}

/* If the target's own inputs ran the function about as broadly, they know its branches better than
 * any estimate, which then only says how hot it is. */
static bool write_as_own(struct carrier *self, uint32_t new, uint64_t weight, size_t breadth) {
  const struct profile *own = self->own;
  uint32_t found = own ? profile_find(own, symbol_of(self, NEW, new)->name) : NO_FUNCTION;
  if (found == NO_FUNCTION || own->functions[found].weight == 0 ||
      is_thinner((struct breadth){own->functions[found].record_count, own->functions[found].weight},
                 (struct breadth){breadth, weight}))
    return false;
  const struct function *function = &own->functions[found];
  for (size_t i = 0; i < function->record_count; i++) {
    struct record record = function->records[i];
    const struct symbol *to = &own->symbols[record.to];
    record.from = symbol_for(self, new);
    record.to = builder_symbol(self->builder, to->kind,
                               symbol_unescape(&self->builder->arena, to->spelling));
    record.count = count_scale(record.count, weight, function->weight);
    record.mispredictions = count_scale(record.mispredictions, weight, function->weight);
    builder_add_record(self->builder, record);
  }
  return true;
}

/* A function that was copied keeps its exact counts, unless callers that had it inlined now bring
 * it more than it had. */
void write_estimates(struct carrier *self) {
  struct carried_record *records = self->estimated.items;
  size_t count =
      sort_and_fold(records, self->estimated.count, sizeof *records, compare_places, fold_records);
  for (size_t first = 0, end = 0; first < count; first = end) {
    uint32_t new = records[first].from;
    uint64_t weight = 0;
    for (; end < count && records[end].from == new; end++)
      weight = count_add(weight, records[end].count);
    if (weight <= self->copied[new] || write_as_own(self, new, weight, end - first))
      continue;
    for (size_t i = first; i < end; i++)
      write_carried(self, records[i]);
  }
  self->estimated.count = 0;
}

/* A clone behaves as its original did. For anything else there is only the compiler's layout. */
static void guess(struct carrier *self, uint32_t new) {
  uint32_t original = self->source.matching.originals[new];
  const struct function *model = original == NO_FUNCTION ? NULL : profile_of(self, original);
  uint64_t calls = self->arrivals[new].calls, whole = calls;
  struct carried_function result = {0};
  if (model && model->weight > 0 && model->exec_count > 0 &&
      binary_cfg(self->source.locator.binary, original)->block_count > 0) {
    estimate_function(&self->source, original, new, NULL, &result);
    whole = model->exec_count;
  } else if (calls >= LEAST_CALLS_TO_GUESS) {
    guess_function(&self->source, new, calls, &result);
  }
  for (size_t i = 0; i < result.records.count; i++)
    add_estimate(self, result.records.items[i], calls, whole);
  carried_function_free(&result);
}

/* With calls and no branches, BOLT would take all but a function's first block for cold. One that
 * is unchanged stays as it was recorded. */
void write_guesses(struct carrier *self) {
  const struct profile *own = self->own;
  for (uint32_t new = 0; new < self->binary->functions.count; new ++) {
    uint32_t old = self->source.matching.partners[NEW][new];
    const struct elf_symbol *symbol = symbol_of(self, NEW, new);
    if (self->arrivals[new].calls > 0 && !self->arrivals[new].has_counts && !symbol->is_fragment &&
        (old == NO_FUNCTION || !self->unchanged[old]) &&
        (!own || profile_find(own, symbol->name) == NO_FUNCTION) &&
        binary_cfg(self->binary, new)->is_simple && binary_cfg(self->binary, new)->block_count > 0)
      guess(self, new);
  }
  write_estimates(self);
}
