#include "import/tally.h"

uint32_t tally_event(struct tally *tally, struct line name, const char *source) {
  uint32_t event = names_intern(&tally->event_names, name.text, name.length);
  if (event == tally->events.count)
    *ARRAY_PUSH(tally->events) = (struct event_tally){source};
  return event;
}

/* The first segment of the newest load, which is nearly always all the code there is. */
struct window {
  uint64_t start, size, base;
};

static struct window window_of(const struct task *process, const struct binary *binary) {
  const struct load *load = &process->loads[process->load_count - 1];
  const struct segment *segment = &binary->segments.items[0];
  uint64_t mapped = load->size > segment->address ? load->size - segment->address : 0;
  return (struct window){load->base + segment->address, MIN(segment->size, mapped), load->base};
}

/* The ELF address of the code at the run-time `address`, or TRACE_OUTSIDE. */
static inline uint64_t translate(struct window window, const struct task *process,
                                 const struct binary *binary, uint64_t address) {
  if (__builtin_expect(address - window.start < window.size, 1))
    return address - window.base;
  const struct load *load = task_load_at(process, binary, address);
  return load ? address - load->base : TRACE_OUTSIDE;
}

void tally_stack(struct tally *tally, const struct binary *binary, const struct task *process,
                 const struct branch *branches, size_t count) {
  struct window window = window_of(process, binary);
  bool used = false;
  uint64_t end = TRACE_UNKNOWN; /* Where the run after this branch ends: at the next newer one. */
  for (size_t i = 0; i < count; i++) {
    uint64_t from = translate(window, process, binary, branches[i].from);
    uint64_t to = translate(window, process, binary, branches[i].to);
    if (from != TRACE_OUTSIDE || to != TRACE_OUTSIDE) {
      bool has_run = to != TRACE_OUTSIDE && end != TRACE_OUTSIDE;
      struct trace_key key = {{from, to, has_run ? end : TRACE_UNKNOWN},
                              TRACE_BRANCH_AND_FALL_THROUGH};
      struct trace_slot *slot = trace_sum_slot(&tally->stacks, &key);
      slot->count++;
      slot->mispredictions += branches[i].mispredicted;
      used = true;
    }
    end = from;
  }
  tally->stack_fates[used ? FATE_USED : count ? FATE_OUTSIDE : FATE_KERNEL]++;
}

static enum fate add_memory(struct record_sum *sum, const struct binary *binary, uint64_t ip,
                            uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, ip);
  const struct elf_symbol *data = elf_symbol_at(&binary->data, address);
  if (!data)
    data = elf_symbol_at(&binary->functions, address);
  if (!function || !data)
    return function ? FATE_NO_DATA_SYMBOL : FATE_NO_FUNCTION;
  struct record_key key = {.from_offset = ip - function->address,
                           .to_offset = address - data->address};
  key.from = record_sum_symbol(sum, SYMBOL_MEMORY, function->name);
  key.to = record_sum_symbol(sum, SYMBOL_MEMORY, data->name);
  record_sum_add(sum, record_sum_slot(sum, &key), 1, 0);
  record_sum_commit(sum, WEIGHT_ONE);
  return FATE_USED;
}

void tally_memory(struct tally *tally, const struct binary *binary, const struct task *process,
                  const struct perf_sample *sample) {
  struct spot spot = sample->address_count < 2 ? (struct spot){FATE_NO_ADDRESS}
                                               : spot_at(binary, process, sample->ip);
  uint64_t base = sample->ip - spot.address;
  if (spot.fate == FATE_USED)
    spot.fate = add_memory(&tally->memory, binary, spot.address, sample->data - base);
  tally->memory_fates[spot.fate]++;
}

void tally_join(struct tally *into, struct tally *from) {
  trace_sum_move(&into->stacks, &from->stacks, WEIGHT_ONE);
  for (size_t i = 0; i < from->events.count; i++) {
    struct event_tally *event = &from->events.items[i];
    struct name name = from->event_names.list.items[i];
    uint32_t same = tally_event(into, (struct line){name.text, name.length}, event->source);
    trace_sum_move(&into->events.items[same].samples, &event->samples, WEIGHT_ONE);
  }
  record_sum_join(&into->memory, &from->memory);
  for (int fate = 0; fate < FATE_COUNT; fate++) {
    into->stack_fates[fate] += from->stack_fates[fate];
    into->plain_fates[fate] += from->plain_fates[fate];
    into->memory_fates[fate] += from->memory_fates[fate];
  }
  if (!into->stack_source)
    into->stack_source = from->stack_source;
  if (!into->plain_source)
    into->plain_source = from->plain_source;
  tally_free(from);
}

void tally_free(struct tally *tally) {
  trace_sum_free(&tally->stacks);
  for (size_t i = 0; i < tally->events.count; i++)
    trace_sum_free(&tally->events.items[i].samples);
  names_free(&tally->event_names);
  free(tally->events.items);
  record_sum_free(&tally->memory);
  *tally = (struct tally){0};
}
