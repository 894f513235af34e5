/* Rust's symbol hashes, LTO's suffixes and the numbers of local symbols change from build to build,
 * and several functions may be left with one name once they are removed. Two things tell these
 * apart: whether the counts fit the code, and where a function that fits calls. */
#include "merge/onto/rename.h"

#include "match/names.h"
#include "model/builder.h"

/* So many namesakes are tried for each function, which keeps the work linear. */
enum { MOST_TRIALS = 32 };

static int compare_namesakes(const void *left, const void *right) {
  const struct namesake *a = left, *b = right;
  return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->function, b->function);
}

struct namesakes namesakes_index(const struct binary *binary) {
  struct namesakes index = {binary, allocate(binary->functions.count, sizeof *index.list)};
  for (uint32_t f = 0; f < binary->functions.count; f++)
    index.list[f] = (struct namesake){name_common_key(binary->functions.items[f].name), f};
  sort(index.list, binary->functions.count, sizeof *index.list, compare_namesakes);
  return index;
}

void namesakes_free(struct namesakes *namesakes) {
  free(namesakes->list);
}

struct renamer {
  const struct namesakes *namesakes;
  struct locator locator;
  struct renaming result;
  bool *taken;             /* By function of the binary. */
  uint32_t *skipped;       /* By the first namesake of a key: how many from there on are taken. */
  ARRAY(uint32_t) callers; /* Functions that fit, and whose calls are still to be followed. */
};

static enum fit try_on(struct renamer *self, uint32_t function, uint32_t candidate) {
  struct function_counts counts;
  self->locator.functions[function] = candidate;
  locate_function(&self->locator, function, &counts);
  enum fit fit = counts.fit;
  function_counts_free(&counts);
  return fit;
}

/* Gives the function this name if its counts fit there, or in any case if `is_sure`. */
static bool assign(struct renamer *self, uint32_t function, uint32_t candidate, bool is_sure) {
  enum fit fit = try_on(self, function, candidate);
  if (fit != FIT_OK && !is_sure)
    return false;
  self->result.functions[function] = candidate;
  self->result.fits[function] = fit;
  self->taken[candidate] = true;
  if (fit == FIT_OK)
    *ARRAY_PUSH(self->callers) = function;
  return true;
}

static bool is_open(const struct renamer *self, uint32_t function) {
  return function != NO_FUNCTION && self->result.functions[function] == NO_FUNCTION;
}

static void follow_calls(struct renamer *self) {
  const struct binary *binary = self->namesakes->binary;
  while (self->callers.count > 0) {
    struct function_counts counts;
    locate_function(&self->locator, self->callers.items[--self->callers.count], &counts);
    for (size_t i = 0; i < counts.calls.count; i++) {
      const struct call_count *call = &counts.calls.items[i];
      const struct instruction *instruction = &counts.cfg->instructions[call->instruction];
      uint32_t target = is_open(self, call->callee) && instruction_is_direct(instruction) &&
                                instruction_is_call(instruction)
                            ? binary_function_at(binary, instruction->target)
                            : NO_FUNCTION;
      if (target != NO_FUNCTION && !self->taken[target])
        assign(self, call->callee, target,
               name_common_key(binary->functions.items[target].name) ==
                   name_common_key(self->locator.profile->functions[call->callee].name));
    }
    function_counts_free(&counts);
  }
}

static size_t first_namesake(const struct namesakes *namesakes, uint64_t key) {
  size_t first = 0, end = namesakes->binary->functions.count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (namesakes->list[middle].key < key)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

/* Takes a free namesake that fits; or, if `any_code`, the only one that is free. */
static void search_namesakes(struct renamer *self, uint32_t function, bool any_code) {
  uint64_t key = name_common_key(self->locator.profile->functions[function].name);
  const struct namesake *list = self->namesakes->list;
  size_t count = self->namesakes->binary->functions.count,
         first = first_namesake(self->namesakes, key);
  size_t at = first + self->skipped[first], free_count = 0;
  for (; at < count && list[at].key == key && self->taken[list[at].function]; at++)
    self->skipped[first]++;
  for (size_t i = at; i < MIN(count, at + MOST_TRIALS) && list[i].key == key; i++) {
    free_count += !self->taken[list[i].function];
    if (!any_code && !self->taken[list[i].function] &&
        assign(self, function, list[i].function, false))
      return;
  }
  if (any_code && free_count == 1)
    assign(self, function, list[at].function, true);
}

struct renaming renaming_find(const struct namesakes *namesakes, const struct profile *profile) {
  const struct binary *binary = namesakes->binary;
  uint32_t count = profile->function_count;
  struct renamer self = {
      namesakes, .result = {allocate(count, sizeof(uint32_t)), allocate(count, sizeof(enum fit))},
      .taken = allocate(binary->functions.count, sizeof *self.taken),
      .skipped = allocate(binary->functions.count + 1, sizeof *self.skipped)};
  locator_init(&self.locator, profile, binary);
  for (uint32_t f = 0; f < count; f++) {
    const char *name = profile->functions[f].name;
    self.result.functions[f] = NO_FUNCTION;
    self.result.fits[f] = FIT_MISSING;
    if (self.locator.functions[f] != NO_FUNCTION)
      assign(&self, f, self.locator.functions[f], name[name_unnumbered_length(name)] == '\0');
  }
  follow_calls(&self);
  for (uint32_t f = 0; f < count; f++)
    if (is_open(&self, f)) {
      search_namesakes(&self, f, false);
      follow_calls(&self);
    }
  for (uint32_t f = 0; f < count; f++) {
    uint32_t same =
        is_open(&self, f) ? binary_find_function(binary, profile->functions[f].name) : NO_FUNCTION;
    if (same != NO_FUNCTION && !self.taken[same])
      assign(&self, f, same, true);
  }
  for (uint32_t f = 0; f < count; f++)
    if (is_open(&self, f))
      search_namesakes(&self, f, true);
  locator_free(&self.locator);
  free(self.taken);
  free(self.skipped);
  free(self.callers.items);
  return self.result;
}

void renaming_free(struct renaming *renaming) {
  free(renaming->functions);
  free(renaming->fits);
}

static int compare_names(const void *left, const void *right, void *functions) {
  const struct function *all = functions;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  int order = strcmp(all[a].name, all[b].name);
  return order ? order : COMPARE(all[b].weight, all[a].weight);
}

void rename_blocks(struct profile *profile, const struct binary *binary,
                   const struct renaming *renaming) {
  uint32_t count = profile->function_count, *order = allocate(count, sizeof *order);
  uint32_t *places = allocate(count, sizeof *places);
  bool *kept = allocate(count, sizeof *kept);
  struct function *functions = profile->functions;
  for (uint32_t f = 0; f < count; f++)
    if (renaming->functions[order[f] = f] != NO_FUNCTION)
      functions[f].name = binary->functions.items[renaming->functions[f]].name;
  qsort_r(order, count, sizeof *order, compare_names, functions);
  profile->functions = arena_allocate(&profile->arena, count, sizeof *functions);
  const char *last_kept = "";
  for (uint32_t f = 0; f < count; f++) {
    const struct function *function = &functions[order[f]];
    profile->functions[places[order[f]] = f] = *function;
    kept[f] = strcmp(function->name, last_kept) != 0 &&
              (renaming->functions[order[f]] != NO_FUNCTION ||
               binary_find_function(binary, function->name) == NO_FUNCTION);
    last_kept = kept[f] ? function->name : last_kept;
  }
  for (uint32_t f = 0; f < count; f++)
    for (struct block *block = functions[f].blocks;
         block < functions[f].blocks + functions[f].block_count; block++)
      for (struct call *call = block->calls; call < block->calls + block->call_count; call++)
        call->callee = call->callee == NO_FUNCTION ? NO_FUNCTION : places[call->callee];
  profile_trim_functions(profile, kept);
  profile_measure(profile);
  free(order);
  free(places);
  free(kept);
}

void find_fitting(const struct profile *profile, const struct binary *binary, bool *fitting) {
  struct locator locator;
  locator_init(&locator, profile, binary);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function_counts counts;
    fitting[f] = locate_function(&locator, f, &counts) || counts.fit == FIT_UNDECODED;
    function_counts_free(&counts);
  }
  locator_free(&locator);
}

static bool is_usable(const struct renaming *renaming, uint32_t function) {
  return function == NO_FUNCTION || renaming->fits[function] == FIT_OK ||
         renaming->fits[function] == FIT_UNDECODED;
}

struct profile *rename_records(const struct profile *profile, const struct binary *binary,
                               const struct renaming *renaming) {
  struct builder builder = {0};
  uint32_t *symbols = allocate(profile->symbol_count, sizeof *symbols);
  uint32_t outside = builder_symbol(&builder, SYMBOL_OUTSIDE, "[unknown]");
  for (uint32_t s = 0; s < profile->symbol_count; s++) {
    uint32_t function = profile_symbol_function(profile, s);
    const struct symbol *symbol = &profile->symbols[s];
    if (function == NO_FUNCTION)
      symbols[s] =
          builder_symbol(&builder, symbol->kind, symbol_unescape(&builder.arena, symbol->spelling));
    else if (renaming->functions[function] == NO_FUNCTION)
      symbols[s] = outside;
    else
      symbols[s] = builder_symbol(&builder, symbol->kind,
                                  binary->functions.items[renaming->functions[function]].name);
  }
  for (size_t i = 0; i < profile->record_count; i++) {
    struct record record = profile->records[i];
    bool from_fits = is_usable(renaming, profile_symbol_function(profile, record.from));
    bool to_fits = is_usable(renaming, profile_symbol_function(profile, record.to));
    bool is_call = profile->symbols[record.to].kind == SYMBOL_CODE && record.to_offset == 0 &&
                   !profile->header.samples;
    if (from_fits ? !to_fits && !is_call : !is_call || !to_fits)
      continue;
    /* Entries alone would make BOLT take all the rest of a function for cold. */
    record.from = from_fits ? symbols[record.from] : outside;
    record.from_offset = from_fits ? record.from_offset : 0;
    record.to = to_fits ? symbols[record.to] : outside;
    if (to_fits || profile->symbols[profile->records[i].from].kind == SYMBOL_CODE)
      builder_add_record(&builder, record);
  }
  free(symbols);
  struct profile *result = profile_new();
  header_add(&result->header, &profile->header);
  builder_finish(&builder, result);
  return result;
}
