#include "import/counts.h"

#include "locate/symbolize.h"

/* A few thousand branches get nearly all look-ups, and a probe that misses costs as much as one. */
enum { SPARSE_INDEX = 1 << 15 };

uint32_t counts_event(struct counts *counts, const char *name, const char *source) {
  uint32_t event = names_intern_string(&counts->event_names, name);
  if (event == counts->events.count)
    *ARRAY_PUSH(counts->events) = (struct event_samples){source};
  return event;
}

/* One segment of the newest image. A whole stack nearly always lies in one. */
struct window {
  uint64_t start, size, base;
};

static struct window window_at(const struct task *process, const struct binary *binary,
                               uint64_t address) {
  const struct image *image = &process->images[process->image_count - 1];
  const struct segment *segment = &binary->segments.items[binary->segments.count - 1];
  while (segment > binary->segments.items &&
         address - image->base - segment->address >= segment->size)
    segment--;
  uint64_t mapped = image->size > segment->address ? image->size - segment->address : 0;
  return (struct window){image->base + segment->address, MIN(segment->size, mapped), image->base};
}

/* The ELF address of the code at the run-time `address`, or TRACE_OUTSIDE. */
static uint64_t translate(const struct task *process, const struct binary *binary,
                          uint64_t address) {
  const struct image *image = task_image_at(process, binary, address);
  return image ? address - image->base : TRACE_OUTSIDE;
}

static inline void add_branch(struct trace_sum *sum, uint64_t from, uint64_t to, uint64_t end,
                              uint64_t flags) {
  struct trace_slot *slot =
      trace_sum_slot(sum, &(struct trace_key){{from, to, end}, TRACE_BRANCH_AND_FALL_THROUGH});
  slot->count++;
  slot->mispredictions += (flags & (PERF_MISPREDICTED | PERF_PREDICTED)) == PERF_MISPREDICTED;
}

void counts_add_stack(struct counts *counts, const struct binary *binary,
                      const struct task *process, const struct perf_sample *sample,
                      size_t skipped) {
  const struct perf_branch *branch = sample->branches, *past = branch + sample->branch_count;
  struct window window = window_at(process, binary, branch->to);
  if (!counts->stacks.index.cells)
    index_start(&counts->stacks.index, SPARSE_INDEX);
  bool skips_kernel = !is_kernel(binary);
  enum sample_use use = skipped ? DROPPED_OUTSIDE : DROPPED_KERNEL;
  for (; branch < past && skipped > 0; branch++)
    skipped -= !(skips_kernel && branch_touches_kernel(branch));
  uint64_t end = TRACE_UNKNOWN; /* A fall-through ends at the next newer branch. */
  for (; branch < past; branch++) {
    uint64_t from = branch->from, to = branch->to;
    if (__builtin_expect(MAX(from - window.start, to - window.start) < window.size, 1)) {
      add_branch(&counts->stacks, from - window.base, to - window.base, end, branch->flags);
      end = from - window.base;
      use = SAMPLE_USED;
    } else if (!(skips_kernel && branch_touches_kernel(branch))) {
      from = translate(process, binary, from);
      to = translate(process, binary, to);
      bool is_inside = from != TRACE_OUTSIDE || to != TRACE_OUTSIDE;
      if (is_inside)
        add_branch(&counts->stacks, from, to, to == TRACE_OUTSIDE ? TRACE_UNKNOWN : end,
                   branch->flags);
      end = from == TRACE_OUTSIDE ? TRACE_UNKNOWN : from;
      use = is_inside || use == SAMPLE_USED ? SAMPLE_USED : DROPPED_OUTSIDE;
    }
  }
  counts->stack_uses[use]++;
}

void counts_add_memory(struct counts *counts, const struct binary *binary,
                       const struct task *process, const struct perf_sample *sample) {
  struct sample_address found = !sample->has_data ? (struct sample_address){DROPPED_NO_ADDRESS}
                                                  : sample_address_of(binary, process, sample->ip);
  uint64_t base = sample->ip - found.address;
  if (found.use == SAMPLE_USED && binary->bolted) /* Its table has no place for a load. */
    found.use = DROPPED_REWRITTEN;
  if (found.use == SAMPLE_USED && !elf_symbol_at(&binary->functions, found.address))
    found.use = DROPPED_NO_FUNCTION;
  if (found.use == SAMPLE_USED &&
      !symbolize_memory(&counts->memory, binary, found.address, sample->data - base))
    found.use = DROPPED_NO_DATA_SYMBOL;
  record_sum_commit(&counts->memory, WEIGHT_ONE);
  counts->memory_uses[found.use]++;
}

void counts_add_traces(struct counts *counts, const struct binary *binary,
                       const struct profile *profile) {
  const struct header *header = &profile->header;
  struct trace_sum *sum = &counts->stacks;
  if (header->samples) {
    uint32_t event =
        counts_event(counts, header->events.count ? header->events.items[0] : "", header->source);
    sum = &counts->events.items[event].samples;
  }
  for (size_t t = 0; t < profile->trace_count; t++) {
    const struct trace *trace = &profile->traces[t];
    struct trace_key key = {.kind = trace->kind};
    for (unsigned i = 0; i < TRACE_ADDRESSES; i++)
      key.addresses[i] = trace_address(binary, trace, i);
    trace_sum_add(sum, &key, trace->count, trace->mispredictions);
  }
  if (header->samples)
    counts->plain_uses[SAMPLE_USED] = count_add(counts->plain_uses[SAMPLE_USED], profile->weight);
  *(header->samples ? &counts->plain_source : &counts->stack_source) = header->source;
  counts->preaggregated_source = counts->unproven_source = header->source;
  counts->preaggregated_records += profile->trace_count;
}

void counts_join(struct counts *into, struct counts *from) {
  trace_sum_move(&into->stacks, &from->stacks, WEIGHT_ONE);
  for (size_t i = 0; i < from->events.count; i++) {
    struct event_samples *event = &from->events.items[i];
    uint32_t same = counts_event(into, names_text(&from->event_names, (uint32_t)i), event->source);
    trace_sum_move(&into->events.items[same].samples, &event->samples, WEIGHT_ONE);
  }
  record_sum_join(&into->memory, &from->memory);
  for (int use = 0; use < SAMPLE_USES; use++) {
    into->stack_uses[use] += from->stack_uses[use];
    into->plain_uses[use] += from->plain_uses[use];
    into->memory_uses[use] += from->memory_uses[use];
  }
  ARRAY_EXTEND(into->pids_seen, from->pids_seen.count);
  for (size_t i = 0; i < from->pids_seen.count; i++)
    into->pids_seen.items[i] |= from->pids_seen.items[i];
  into->preaggregated_records += from->preaggregated_records;
  into->lost_records = count_add(into->lost_records, from->lost_records);
  into->decoder_errors += from->decoder_errors;
  if (!into->preaggregated_source)
    into->preaggregated_source = from->preaggregated_source;
  into->has_unproven_data |= from->has_unproven_data;
  if (!into->unproven_source)
    into->unproven_source = from->unproven_source;
  if (!into->stack_source)
    into->stack_source = from->stack_source;
  if (!into->plain_source)
    into->plain_source = from->plain_source;
  counts_free(from);
}

void counts_free(struct counts *counts) {
  trace_sum_free(&counts->stacks);
  for (size_t i = 0; i < counts->events.count; i++)
    trace_sum_free(&counts->events.items[i].samples);
  names_free(&counts->event_names);
  free(counts->events.items);
  free(counts->pids_seen.items);
  record_sum_free(&counts->memory);
  *counts = (struct counts){0};
}
