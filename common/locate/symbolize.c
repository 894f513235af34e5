/* A sample or a taken branch needs only its functions' names and offsets. The work lies in the
 * fall-throughs: between two taken branches the processor ran straight on, so each boundary between
 * blocks on that way is an edge that was followed. Returns are left out, since BOLT has no edge for
 * them; but one that lands at the start of a block shows that the call before it fell through.
 *
 * In a function that BOLT rewrote, the blocks and their original offsets come from its BAT table.
 */
#include "locate/symbolize.h"

#include "base/threads.h"
#include "binary/bat.h"
#include "binary/cfg.h"

/* With fewer branches than this, a few odd ones could pass for another build. */
enum { FEWEST_SOURCES = 50 };

struct function_counts {
  uint32_t symbol_plus_one; /* In the sum. */
  bool needs_graph;
  uint64_t weight; /* Of the records that start in it. */
  double bytes;    /* That the samples show to have run. */
  uint64_t size;   /* With the parts that BOLT split off. */
};

struct symbolizer {
  const struct binary *binary;
  const struct bat_function *bat; /* NULL unless BOLT wrote the binary. */
  struct record_sum *sum;
  struct function_counts *functions;
  ARRAY(uint32_t) to_decode;
  struct symbolize_report *report;
};

struct place {
  uint32_t function; /* NO_FUNCTION outside the binary's functions. */
  uint64_t offset;
};

uint64_t trace_address(const struct binary *binary, const struct trace *trace, unsigned i) {
  const char *object = trace->objects[i];
  bool is_own = !object || trace->addresses[i] >= TRACE_FIRST_MARKER ||
                binary_has_build_id(binary, object, strlen(object));
  return is_own ? trace->addresses[i] : TRACE_OUTSIDE;
}

static struct place place_of(const struct binary *binary, const struct trace *trace, unsigned i) {
  uint64_t address = trace_address(binary, trace, i);
  uint32_t function = binary_function_at(binary, address);
  return (struct place){
      function, function == NO_FUNCTION ? 0 : address - binary->functions.items[function].address};
}

static bool is_rewritten(const struct symbolizer *symbolizer, uint32_t function) {
  return symbolizer->bat && symbolizer->bat[function].is_rewritten;
}

static uint32_t original_function(const struct symbolizer *symbolizer, uint32_t function) {
  return symbolizer->bat ? symbolizer->bat[function].parent : function;
}

static struct place original_place(const struct symbolizer *symbolizer, struct place place,
                                   bool is_source) {
  if (!symbolizer->bat || place.function == NO_FUNCTION)
    return place;
  const struct bat_function *function = &symbolizer->bat[place.function];
  return (struct place){function->parent, bat_translate(function, place.offset, is_source)};
}

static uint32_t symbol_of(struct symbolizer *symbolizer, uint32_t function) {
  if (function == NO_FUNCTION)
    return symbol_intern(&symbolizer->sum->symbols, SYMBOL_OUTSIDE, "[unknown]");
  uint32_t *known = &symbolizer->functions[function].symbol_plus_one;
  if (!*known)
    *known =
        1 + symbol_intern(&symbolizer->sum->symbols, SYMBOL_CODE,
                          symbolizer->bat ? symbolizer->bat[function].name
                                          : symbolizer->binary->functions.items[function].name);
  return *known - 1;
}

static void add_record(struct symbolizer *symbolizer, struct place from, struct place to,
                       uint64_t count, uint64_t mispredictions) {
  struct record_key key = {symbol_of(symbolizer, from.function), 0, from.offset, to.offset};
  key.to = symbol_of(symbolizer, to.function);
  record_sum_add(symbolizer->sum, record_sum_slot(symbolizer->sum, &key), count, mispredictions);
  if (from.function != NO_FUNCTION) {
    uint64_t *weight = &symbolizer->functions[from.function].weight;
    *weight = count_add(*weight, count);
  }
}

static bool count_as(struct symbolizer *symbolizer, const struct trace *trace, bool inside) {
  uint64_t *weight = inside ? &symbolizer->report->inside : &symbolizer->report->outside;
  *weight = count_add(*weight, trace->count);
  return inside;
}

static void note_if_misplaced(struct symbolize_report *report, const struct cfg *cfg,
                              uint64_t offset, uint64_t count) {
  uint32_t instruction = cfg_instruction_containing(cfg, offset);
  if (instruction == CFG_NONE || cfg->instructions[instruction].offset == offset)
    return;
  report->misplaced++;
  report->misplaced_weight = count_add(report->misplaced_weight, count);
}

static void add_sample(struct symbolizer *symbolizer, const struct trace *trace) {
  struct place place = place_of(symbolizer->binary, trace, 0);
  if (!count_as(symbolizer, trace, place.function != NO_FUNCTION))
    return;
  struct place original = original_place(symbolizer, place, false);
  add_record(symbolizer, original, (struct place){original.function}, trace->count, 0);
  if (!symbolizer->functions[place.function].needs_graph)
    return;
  const struct cfg *cfg = binary_cfg(symbolizer->binary, place.function);
  note_if_misplaced(symbolizer->report, cfg, place.offset, trace->count);
  uint32_t block = cfg_block_containing(cfg, place.offset);
  if (block != CFG_NONE)
    symbolizer->functions[original.function].bytes +=
        (double)trace->count * cfg->blocks[block].size;
}

/* How control reached the start of a fall-through. */
struct arrival {
  bool from_elsewhere; /* From outside the function. */
  bool by_return;
};

/* The offset from which control can pass from `block` straight into the next one, or CFG_NONE. A
 * computed `goto` whose targets are unknown may lead there too, unless only padding follows it. */
static uint32_t way_to_next(const struct cfg *cfg, uint32_t block) {
  uint32_t edge = cfg_edge_between(cfg, block, block + 1);
  if (edge != CFG_NONE)
    return cfg->edges[edge].source;
  const struct instruction *last = cfg_last_instruction(cfg, block);
  bool is_unknown_jump =
      last->kind == INSTRUCTION_JUMP && last->is_indirect && !last->is_tail_call && !cfg->is_simple;
  return is_unknown_jump && last[1].kind != INSTRUCTION_NOP ? last->offset : CFG_NONE;
}

static bool walk_graph(struct symbolizer *symbolizer, struct place start, uint64_t end,
                       struct arrival arrival, uint64_t count) {
  if (start.offset > end || symbolizer->binary->functions.items[start.function].is_stub)
    return start.offset <= end;
  const struct cfg *cfg = binary_cfg(symbolizer->binary, start.function);
  note_if_misplaced(symbolizer->report, cfg, end, count);
  uint32_t first = cfg_block_containing(cfg, start.offset), last = cfg_block_containing(cfg, end);
  if (cfg->is_skipped || first == CFG_NONE || last == CFG_NONE)
    return false;
  const struct cfg_block *block = &cfg->blocks[first];
  if (arrival.from_elsewhere && first > 0 && start.offset == block->offset &&
      (arrival.by_return || !(block->is_entry || block->is_landing_pad)) &&
      way_to_next(cfg, first - 1) != CFG_NONE &&
      instruction_is_call(cfg_last_instruction(cfg, first - 1)))
    first--;
  for (uint32_t at = first; at < last; at++)
    if (way_to_next(cfg, at) == CFG_NONE)
      return false;
  for (uint32_t at = first; at < last; at++)
    add_record(symbolizer, (struct place){start.function, way_to_next(cfg, at)},
               (struct place){start.function, cfg->blocks[at + 1].offset}, count, 0);
  return true;
}

/* The table has no edges, so every fall-through is believed. */
static void walk_table(struct symbolizer *symbolizer, struct place start, uint64_t end,
                       bool by_return, uint64_t count) {
  const struct bat_function *function = &symbolizer->bat[start.function];
  uint64_t offset = start.offset - by_return; /* Then it starts inside the call. */
  if (offset >= end)
    return;
  uint32_t next = bat_places_up_to(function, offset), past = bat_places_up_to(function, end);
  while (next > 0 && function->places[next - 1].is_branch)
    next--;
  if (next == 0 || function->places[next - 1].output == function->places[past - 1].output)
    return;
  for (const struct bat_place *block = &function->places[next - 1]; next < past; next++) {
    const struct bat_place *place = &function->places[next];
    if (place->is_branch)
      continue;
    add_record(symbolizer, (struct place){function->parent, block->input},
               (struct place){function->parent, place->input}, count, 0);
    block = place;
  }
}

static void add_fall_through(struct symbolizer *symbolizer, struct place start, struct place end,
                             struct arrival arrival, uint64_t count) {
  if (start.function == NO_FUNCTION || end.function == NO_FUNCTION)
    return;
  struct symbolize_report *report = symbolizer->report;
  bool fits = start.function == end.function;
  if (fits && start.offset <= end.offset)
    symbolizer->functions[original_function(symbolizer, start.function)].bytes +=
        (double)count * (double)(end.offset - start.offset);
  if (fits && is_rewritten(symbolizer, start.function))
    walk_table(symbolizer, start, end.offset, arrival.by_return, count);
  else if (fits)
    fits = walk_graph(symbolizer, start, end.offset, arrival, count);
  report->fall_throughs = count_add(report->fall_throughs, count);
  report->mismatches = count_add(report->mismatches, fits ? 0 : count);
}

static void add_trace(struct symbolizer *symbolizer, const struct trace *trace) {
  const struct binary *binary = symbolizer->binary;
  enum trace_kind kind = trace->kind;
  /* In place of its branch, a `T` record may have a marker that stands for `F`, `f` or `r`. */
  if (kind == TRACE_BRANCH_AND_FALL_THROUGH && trace->addresses[0] >= TRACE_FIRST_MARKER)
    kind = TRACE_FALL_THROUGH + (enum trace_kind)(TRACE_UNKNOWN - trace->addresses[0]);
  struct arrival arrival = {kind != TRACE_FALL_THROUGH, kind == TRACE_RETURN_FALL_THROUGH ||
                                                            kind == TRACE_RETURN_AND_FALL_THROUGH};
  if (trace_has_branch(trace->kind, trace->addresses)) {
    struct place from = place_of(binary, trace, 0), to = place_of(binary, trace, 1);
    arrival.from_elsewhere = from.function != to.function;
    struct instruction source;
    if (from.function != NO_FUNCTION) {
      bool decoded = binary_instruction_at(binary, trace->addresses[0], &source);
      arrival.by_return |= decoded && source.kind == INSTRUCTION_RETURN;
      symbolizer->report->sources++;
      symbolizer->report->false_sources +=
          !decoded || source.kind == INSTRUCTION_PLAIN || source.kind == INSTRUCTION_NOP;
    }
    if (count_as(symbolizer, trace, from.function != NO_FUNCTION || to.function != NO_FUNCTION) &&
        !arrival.by_return)
      add_record(symbolizer, original_place(symbolizer, from, true),
                 original_place(symbolizer, to, false), trace->count, trace->mispredictions);
  }
  unsigned start;
  if (trace_has_fall_through(trace->kind, trace->addresses, &start))
    add_fall_through(symbolizer, place_of(binary, trace, start), place_of(binary, trace, start + 1),
                     arrival, trace->count);
}

static void decode_one(void *context, size_t job, unsigned thread) {
  (void)thread;
  const struct symbolizer *symbolizer = context;
  binary_cfg(symbolizer->binary, symbolizer->to_decode.items[job]);
}

static void decode_functions(struct symbolizer *symbolizer, const struct profile *source,
                             unsigned threads) {
  for (size_t i = 0; i < source->trace_count; i++) {
    const struct trace *trace = &source->traces[i];
    unsigned start = 0;
    if (!source->header.samples && !trace_has_fall_through(trace->kind, trace->addresses, &start))
      continue;
    uint32_t function = place_of(symbolizer->binary, trace, start).function;
    if (function == NO_FUNCTION || symbolizer->functions[function].needs_graph ||
        (!source->header.samples && is_rewritten(symbolizer, function)))
      continue;
    symbolizer->functions[function].needs_graph = true;
    *ARRAY_PUSH(symbolizer->to_decode) = function;
  }
  size_t count = symbolizer->to_decode.count;
  threads_run(threads_for(threads, count), count, decode_one, symbolizer);
}

struct density {
  double density;
  uint64_t weight;
};

static int compare_densities(const void *a, const void *b) {
  return COMPARE(((const struct density *)b)->density, ((const struct density *)a)->density);
}

/* For perf2bolt, nearly every function with a graph is one that BOLT can optimise. */
static bool counts_for_density(const struct symbolizer *symbolizer, uint32_t function) {
  return !symbolizer->binary->functions.items[function].is_stub &&
         (is_rewritten(symbolizer, function) ||
          !binary_cfg(symbolizer->binary, function)->is_skipped);
}

static double measure_density(struct symbolizer *symbolizer) {
  const struct binary *binary = symbolizer->binary;
  for (uint32_t f = 0; f < binary->functions.count; f++)
    symbolizer->functions[original_function(symbolizer, f)].size +=
        binary->functions.items[f].code_size;
  ARRAY(struct density) list = {0};
  double total = 0, covered = 0, density = 0;
  for (uint32_t f = 0; f < binary->functions.count; f++) {
    const struct function_counts *counts = &symbolizer->functions[f];
    if (counts->weight == 0 || counts->size == 0 || !counts_for_density(symbolizer, f))
      continue;
    *ARRAY_PUSH(list) = (struct density){counts->bytes / (double)counts->size, counts->weight};
    total += (double)counts->weight;
  }
  sort(list.items, list.count, sizeof *list.items, compare_densities);
  for (size_t i = 0; i < list.count && covered < 0.99 * total; i++) {
    covered += (double)list.items[i].weight;
    density = list.items[i].density;
  }
  free(list.items);
  return density;
}

static struct profile *finish(const struct profile *source, struct symbolizer *symbolizer) {
  struct profile *result = profile_new();
  header_add(&result->header, &source->header);
  result->header.format = FORMAT_FDATA;
  result->header.bolted = symbolizer->bat != NULL;
  if (symbolizer->binary->build_id)
    result->header.build_id = copy_string(symbolizer->binary->build_id);
  bool saturated = false;
  record_sum_commit(symbolizer->sum, WEIGHT_ONE);
  record_sum_finish(symbolizer->sum, result, &saturated);
  return result;
}

struct profile *symbolize(const struct profile *source, const struct binary *binary,
                          struct symbolize_options options, struct symbolize_report *report,
                          struct error *err) {
  *report = (struct symbolize_report){0};
  struct arena arena = {0};
  struct record_sum own = {0};
  struct symbolizer symbolizer = {binary, .sum = options.memory ? options.memory : &own,
                                  .report = report,
                                  .functions = arena_allocate(&arena, binary->functions.count + 1,
                                                              sizeof *symbolizer.functions)};
  struct profile *result = NULL;
  if (!binary->bolted || (symbolizer.bat = bat_read(binary, &arena, err))) {
    if (!source->header.samples || options.reads_code)
      decode_functions(&symbolizer, source, options.threads);
    for (size_t i = 0; i < source->trace_count; i++)
      if (source->header.samples == (source->traces[i].kind == TRACE_SAMPLE))
        (source->header.samples ? add_sample : add_trace)(&symbolizer, &source->traces[i]);
    if (options.reads_code)
      report->density = measure_density(&symbolizer);
    result = finish(source, &symbolizer);
  }
  free(symbolizer.to_decode.items);
  arena_free(&arena);
  return result;
}

bool symbolize_memory(struct record_sum *sum, const struct binary *binary, uint64_t ip,
                      uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, ip);
  const struct elf_symbol *data = elf_symbol_at(&binary->data, address);
  if (!function || !(data || (data = elf_symbol_at(&binary->functions, address))))
    return false;
  struct record_key key = {symbol_intern(&sum->symbols, SYMBOL_MEMORY, function->name), 0,
                           ip - function->address, address - data->address};
  key.to = symbol_intern(&sum->symbols, SYMBOL_MEMORY, data->name);
  record_sum_add(sum, record_sum_slot(sum, &key), 1, 0);
  return true;
}

bool symbolize_check(const struct symbolize_report *report, const char *file,
                     const struct binary *binary, string_list *warnings, struct error *err) {
  if (report->inside == 0 && report->outside > 0)
    return error_at(err, file, 0,
                    "no address lies in a function of %s; give the binary that was profiled",
                    binary->path);
  /* In the right build that happens only at an interrupt, or in code that was patched. */
  if (report->sources >= FEWEST_SOURCES && report->false_sources > report->sources / 2)
    return error_at(
        err, file, 0,
        "most branches start where %s has no branch instruction; give the binary that was profiled",
        binary->path);
  if (report->outside > report->inside)
    strings_add_format(warnings, "%s: warning: most of the weight lies outside the functions of %s",
                       file, binary->path);
  if (report->mismatches > report->fall_throughs / 10)
    strings_add_format(
        warnings,
        "%s: warning: %.0f%% of the fall-throughs do not fit the code of %s, so another "
        "build was probably profiled",
        file, 100 * (double)report->mismatches / (double)report->fall_throughs, binary->path);
  return true;
}

bool profile_symbolize(struct profile **profile, const struct binary *binary, string_list *warnings,
                       struct error *err) {
  const char *file = (*profile)->header.source;
  if (header_location(&(*profile)->header) != LOCATION_ADDRESS)
    return true;
  if (!binary)
    return error_at(err, file, 0,
                    "pre-aggregated text has addresses, not names; give its binary with --binary");
  struct symbolize_report report;
  struct profile *result = symbolize(*profile, binary, (struct symbolize_options){0}, &report, err);
  bool ok = result && symbolize_check(&report, file, binary, warnings, err);
  profile_free(ok ? *profile : result);
  if (ok)
    *profile = result;
  return ok;
}
