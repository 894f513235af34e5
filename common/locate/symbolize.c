#include "locate/symbolize.h"

#include "binary/cfg.h"
#include "model/trace.h"

/* A conditional branch that was seen taken. A trace that passes it fell through. */
struct fork {
  uint64_t address;
  __int128 change; /* How many more traces pass this fork than the one before. */
};

struct symbolizer {
  const struct binary *binary;
  const struct profile *source;
  struct record_sum sum;
  ARRAY(struct fork) forks;
  uint64_t inside, outside; /* The weight that did and did not meet a function. */
};

struct place {
  const struct elf_symbol *function; /* NULL outside the binary's functions. */
  uint64_t offset;
};

static unsigned conditional_length(const struct binary *binary, uint64_t address) {
  struct instruction found;
  return binary_instruction_at(binary, address, &found) && found.kind == INSTRUCTION_BRANCH
             ? found.length
             : 0;
}

static struct place place_at(const struct binary *binary, uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  return (struct place){function, function ? address - function->address : 0};
}

static struct place place_of(const struct binary *binary, const struct trace *trace, unsigned i) {
  const char *object = trace->objects[i];
  if (object && !binary_has_build_id(binary, object, strlen(object)))
    return (struct place){0};
  return place_at(binary, trace->addresses[i]);
}

static uint32_t symbol_of(struct record_sum *sum, struct place place) {
  return place.function ? record_sum_symbol(sum, SYMBOL_CODE, place.function->name)
                        : record_sum_symbol(sum, SYMBOL_OUTSIDE, "[unknown]");
}

static void add_record(struct record_sum *sum, struct place from, struct place to, uint64_t count,
                       uint64_t mispredictions) {
  struct record_key key = {symbol_of(sum, from), 0, from.offset, to.offset};
  key.to = symbol_of(sum, to);
  record_sum_add(sum, record_sum_slot(sum, &key), count, mispredictions);
}

bool symbolize_sample(struct record_sum *sum, const struct binary *binary, uint64_t address,
                      uint64_t count) {
  struct place place = place_at(binary, address);
  if (place.function)
    add_record(sum, place, (struct place){place.function}, count, 0);
  return place.function != NULL;
}

bool symbolize_memory(struct record_sum *sum, const struct binary *binary, uint64_t ip,
                      uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, ip);
  const struct elf_symbol *data = elf_symbol_at(&binary->data, address);
  if (!function || !(data || (data = elf_symbol_at(&binary->functions, address))))
    return false;
  struct record_key key = {record_sum_symbol(sum, SYMBOL_MEMORY, function->name), 0,
                           ip - function->address, address - data->address};
  key.to = record_sum_symbol(sum, SYMBOL_MEMORY, data->name);
  record_sum_add(sum, record_sum_slot(sum, &key), 1, 0);
  return true;
}

static bool add_weight(struct symbolizer *symbolizer, const struct trace *trace, bool inside) {
  uint64_t *weight = inside ? &symbolizer->inside : &symbolizer->outside;
  *weight = count_add(*weight, trace->count);
  return inside;
}

static void add_sample(struct symbolizer *symbolizer, const struct trace *trace) {
  if (add_weight(symbolizer, trace, place_of(symbolizer->binary, trace, 0).function))
    symbolize_sample(&symbolizer->sum, symbolizer->binary, trace->addresses[0], trace->count);
}

static void add_branch(struct symbolizer *symbolizer, const struct trace *trace) {
  const struct binary *binary = symbolizer->binary;
  struct place from = place_of(binary, trace, 0), to = place_of(binary, trace, 1);
  if (!add_weight(symbolizer, trace, from.function || to.function) ||
      trace->kind == TRACE_RETURN_AND_FALL_THROUGH ||
      (from.function && binary_has_return_at(binary, trace->addresses[0])))
    return;
  add_record(&symbolizer->sum, from, to, trace->count, trace->mispredictions);
  if (from.function && conditional_length(binary, trace->addresses[0]))
    *ARRAY_PUSH(symbolizer->forks) = (struct fork){trace->addresses[0]};
}

static int compare_forks(const void *a, const void *b) {
  return COMPARE(((const struct fork *)a)->address, ((const struct fork *)b)->address);
}

/* The first fork at or after `address`. The list ends with one that is after every address. */
static struct fork *fork_from(const struct symbolizer *symbolizer, uint64_t address) {
  size_t low = 0, high = symbolizer->forks.count - 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (symbolizer->forks.items[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return &symbolizer->forks.items[low];
}

static void add_fall_through(struct symbolizer *symbolizer, const struct trace *trace,
                             unsigned start) {
  struct place first = place_of(symbolizer->binary, trace, start);
  struct place last = place_of(symbolizer->binary, trace, start + 1);
  if (!first.function || first.function != last.function || first.offset > last.offset)
    return;
  fork_from(symbolizer, trace->addresses[start])->change += trace->count;
  fork_from(symbolizer, trace->addresses[start + 1])->change -= trace->count;
}

static void add_fall_throughs(struct symbolizer *symbolizer) {
  *ARRAY_PUSH(symbolizer->forks) = (struct fork){UINT64_MAX};
  struct fork *forks = symbolizer->forks.items;
  sort(forks, symbolizer->forks.count, sizeof *forks, compare_forks);
  for (size_t i = 0; i < symbolizer->source->trace_count; i++) {
    const struct trace *trace = &symbolizer->source->traces[i];
    unsigned start;
    if (trace_has_fall_through(trace->kind, trace->addresses, &start))
      add_fall_through(symbolizer, trace, start);
  }
  __int128 passing = 0;
  for (size_t i = 0; i + 1 < symbolizer->forks.count; i++) {
    passing += forks[i].change;
    if (passing == 0 || forks[i].address == forks[i + 1].address)
      continue;
    struct place from = place_at(symbolizer->binary, forks[i].address), to = from;
    to.offset += conditional_length(symbolizer->binary, forks[i].address);
    add_record(&symbolizer->sum, from, to, (uint64_t)MIN(passing, UINT64_MAX), 0);
  }
}

static bool check_fit(const struct symbolizer *symbolizer, string_list *warnings,
                      struct error *err) {
  const char *file = symbolizer->source->header.source, *binary = symbolizer->binary->path;
  if (symbolizer->inside == 0 && symbolizer->outside > 0)
    return error_at(err, file, 0,
                    "no address lies in a function of %s; give the binary that was profiled",
                    binary);
  if (symbolizer->outside > symbolizer->inside)
    strings_add_format(warnings, "%s: warning: most of the weight lies outside the functions of %s",
                       file, binary);
  return true;
}

static struct profile *finish(struct symbolizer *symbolizer) {
  struct profile *result = profile_new();
  header_add(&result->header, &symbolizer->source->header);
  result->header.format = FORMAT_FDATA;
  if (symbolizer->binary->build_id)
    result->header.build_id = copy_string(symbolizer->binary->build_id);
  bool saturated = false;
  record_sum_commit(&symbolizer->sum, WEIGHT_ONE);
  record_sum_finish(&symbolizer->sum, result, &saturated);
  return result;
}

static struct profile *symbolize(const struct profile *source, const struct binary *binary,
                                 string_list *warnings, struct error *err) {
  if (binary->stripped) {
    error_at(err, binary->path, 0, "there is no symbol table; give the binary before stripping");
    return NULL;
  }
  struct symbolizer symbolizer = {binary, source};
  for (size_t i = 0; i < source->trace_count; i++) {
    const struct trace *trace = &source->traces[i];
    if (source->header.samples)
      add_sample(&symbolizer, trace);
    else if (trace_has_branch(trace->kind, trace->addresses))
      add_branch(&symbolizer, trace);
  }
  add_fall_throughs(&symbolizer);
  free(symbolizer.forks.items);
  if (check_fit(&symbolizer, warnings, err))
    return finish(&symbolizer);
  record_sum_free(&symbolizer.sum);
  return NULL;
}

bool profile_symbolize(struct profile **profile, const char *binary_path, string_list *warnings,
                       struct error *err) {
  if ((*profile)->header.format != FORMAT_PREAGGREGATED)
    return true;
  if (!binary_path)
    return error_at(err, (*profile)->header.source, 0,
                    "pre-aggregated text has addresses, not names; give its binary with --binary");
  struct binary *binary = binary_open(binary_path, err);
  struct profile *result = binary ? symbolize(*profile, binary, warnings, err) : NULL;
  binary_close(binary);
  if (!result)
    return false;
  profile_free(*profile);
  *profile = result;
  return true;
}
