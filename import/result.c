#include "import/result.h"

#include "binary/instruction.h"
#include "import/events.h"

#include <inttypes.h>

/* The first release that was seen to read `T`, `S` and `E` records. */
enum { RELEASE_WITH_TRACES = 22 };

static const char *const reasons[FATE_COUNT] = {
    [FATE_OTHER_EVENT] = "of another event",
    [FATE_UNMAPPED] = "in a process with no mapping of the binary",
    [FATE_KERNEL] = "in the kernel",
    [FATE_OUTSIDE] = "in code outside the binary",
    [FATE_NO_STACK] = "without a branch stack",
    [FATE_NO_ADDRESS] = "without an address",
    [FATE_NO_FUNCTION] = "outside every function of the binary",
    [FATE_NO_DATA_SYMBOL] = "of data outside every symbol",
    [FATE_NO_ROOM] = "that pre-aggregated text cannot hold",
};

static void change_fate(uint64_t *fates, enum fate fate, uint64_t count) {
  fates[FATE_USED] -= count;
  fates[fate] += count;
}

static void account_for(const uint64_t *fates, const char *noun, string_list *summary) {
  uint64_t total = 0;
  for (int fate = 0; fate < FATE_COUNT; fate++)
    total += fates[fate];
  if (total > 0)
    strings_add_format(summary, "%s: %" PRIu64 " read, %" PRIu64 " used, %" PRIu64 " dropped", noun,
                       total, fates[FATE_USED], total - fates[FATE_USED]);
  for (int fate = FATE_USED + 1; fate < FATE_COUNT; fate++)
    if (fates[fate] > 0)
      strings_add_format(summary, "  dropped %" PRIu64 " %s", fates[fate], reasons[fate]);
}

/* Where the binary does not show its functions, only a return is known to come from another. */
static bool comes_from_within(const struct binary *binary, uint64_t from, uint64_t to) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, to);
  if (function)
    return elf_symbol_at(&binary->functions, from) == function;
  return from != TRACE_OUTSIDE && !instruction_is_return(binary, from);
}

/* As a branch and a run, which every release reads. */
static void add_split(struct trace_sum *sum, const struct binary *binary,
                      const struct trace_slot *slot) {
  uint64_t from = slot->key.addresses[0], to = slot->key.addresses[1], end = slot->key.addresses[2];
  trace_sum_add(sum, &(struct trace_key){{from, to}, TRACE_BRANCH}, slot->count,
                slot->mispredictions);
  if (end == TRACE_UNKNOWN)
    return;
  bool within = comes_from_within(binary, from, to);
  /* In a binary that BOLT wrote, perf2bolt ignores `f`. It credits the edge from a call's block by
   * starting the run inside the call, which it does by itself only for a `T` record. */
  if (binary->bolted && instruction_is_return(binary, from))
    to--;
  trace_sum_add(
      sum,
      &(struct trace_key){{to, end}, within ? TRACE_FALL_THROUGH : TRACE_EXTERNAL_FALL_THROUGH},
      slot->count, 0);
}

/* Release 22 has no mispredictions on a `T` record, so they go on a `B` record of their own. */
static void add_whole(struct trace_sum *sum, const struct trace_slot *slot) {
  bool has_run = slot->key.addresses[2] != TRACE_UNKNOWN;
  struct trace_key branch = {{slot->key.addresses[0], slot->key.addresses[1]}, TRACE_BRANCH};
  if (has_run)
    trace_sum_add(sum, &slot->key, slot->count, 0);
  if (!has_run || slot->mispredictions > 0)
    trace_sum_add(sum, &branch, has_run ? 0 : slot->count, slot->mispredictions);
}

static void finish_traces(struct tally *tally, struct trace_sum *sum, struct profile *profile) {
  bool saturated = false;
  profile->header.format = FORMAT_PREAGGREGATED;
  trace_sum_finish(sum, profile, &saturated);
  for (int fate = 0; fate < FATE_NO_ROOM; fate++) {
    tally->memory_fates[FATE_NO_ROOM] += tally->memory_fates[fate];
    tally->memory_fates[fate] = 0;
  }
}

static bool build_from_stacks(struct tally *tally, const struct import_settings *settings,
                              struct profile *profile, struct error *err) {
  bool whole = settings->release >= RELEASE_WITH_TRACES;
  if (tally->plain_source)
    return error_set(err, "%s has branch stacks but %s has plain samples; they do not add up",
                     tally->stack_source, tally->plain_source);
  struct trace_sum sum = {0};
  for (size_t i = 0; i < tally->stacks.slots.count; i++)
    if (whole)
      add_whole(&sum, &tally->stacks.slots.items[i]);
    else
      add_split(&sum, settings->binary, &tally->stacks.slots.items[i]);
  finish_traces(tally, &sum, profile);
  return true;
}

static bool is_memory_event(const struct tally *tally, uint32_t event) {
  struct name name = tally->event_names.list.items[event];
  return perf_is_memory_event((struct line){name.text, name.length});
}

static bool add_event(struct header *header, const char *name, const char *source,
                      struct error *err) {
  struct header own = event_header(name, source);
  struct error conflict;
  bool agrees = header_agrees(header, &own, &conflict);
  if (agrees)
    header_add(header, &own);
  header_free(&own);
  return agrees || error_set(err, "%s, so choose one with --event", conflict.message);
}

/* Loads that were sampled beside another event tell which data is hot, not which code. */
static bool gather_samples(struct tally *tally, struct header *header, struct trace_sum *sum,
                           struct error *err) {
  bool only_memory = true;
  for (uint32_t i = 0; i < tally->events.count; i++)
    if (tally->events.items[i].samples.slots.count > 0)
      only_memory &= is_memory_event(tally, i);
  for (uint32_t i = 0; i < tally->events.count; i++) {
    struct event_tally *event = &tally->events.items[i];
    if (event->samples.slots.count == 0 || (is_memory_event(tally, i) && !only_memory))
      change_fate(tally->plain_fates, FATE_OTHER_EVENT, trace_sum_weight(&event->samples));
    else if (add_event(header, names_text(&tally->event_names, i), event->source, err))
      trace_sum_move(sum, &event->samples, WEIGHT_ONE);
    else
      return false;
  }
  return true;
}

static bool finish_fdata(struct tally *tally, const struct binary *binary,
                         const struct trace_sum *samples, struct profile *profile,
                         struct error *err) {
  if (binary->stripped)
    return error_at(err, binary->path, 0,
                    "there is no symbol table; give the binary before stripping, or pass "
                    "--format=preaggregated");
  if (binary->bolted)
    return error_at(err, binary->path, 0,
                    "BOLT wrote this binary, and only perf2bolt maps its addresses back to the "
                    "original; pass --format=preaggregated");
  profile->header.format = FORMAT_FDATA;
  struct record_sum *sum = &tally->memory;
  for (size_t i = 0; i < samples->slots.count; i++) {
    const struct trace_slot *slot = &samples->slots.items[i];
    const struct elf_symbol *function = elf_symbol_at(&binary->functions, slot->key.addresses[0]);
    if (!function) {
      change_fate(tally->plain_fates, FATE_NO_FUNCTION, slot->count);
      continue;
    }
    uint32_t symbol = record_sum_symbol(sum, SYMBOL_CODE, function->name);
    struct record_key key = {symbol, symbol, slot->key.addresses[0] - function->address};
    record_sum_add(sum, record_sum_slot(sum, &key), slot->count, 0);
  }
  bool saturated = false;
  record_sum_commit(sum, WEIGHT_ONE);
  record_sum_finish(sum, profile, &saturated);
  return true;
}

static bool build_from_samples(struct tally *tally, const struct import_settings *settings,
                               struct profile *profile, struct error *err) {
  struct trace_sum sum = {0};
  bool ok = gather_samples(tally, &profile->header, &sum, err);
  if (ok && settings->format != IMPORT_PREAGGREGATED)
    ok = finish_fdata(tally, settings->binary, &sum, profile, err);
  else if (ok && settings->release && settings->release < RELEASE_WITH_TRACES)
    ok = error_set(err, "BOLT %u does not read plain samples as pre-aggregated text; use fdata",
                   settings->release);
  else if (ok)
    finish_traces(tally, &sum, profile);
  trace_sum_free(&sum);
  return ok;
}

struct profile *result_build(struct tally *tally, const struct import_settings *settings,
                             string_list *summary, struct error *err) {
  struct profile *profile = profile_new();
  bool stacks = tally->stack_source && settings->format != IMPORT_FDATA;
  const uint64_t *fates = stacks ? tally->stack_fates : tally->plain_fates;
  if ((stacks ? build_from_stacks : build_from_samples)(tally, settings, profile, err)) {
    account_for(fates, stacks ? "branch stacks" : "samples", summary);
    account_for(tally->memory_fates, "memory samples", summary);
    if (fates[FATE_USED] > 0 || tally->memory_fates[FATE_USED] > 0)
      return profile;
    error_set(err, "no sample of %s could be used, so there is no profile to write",
              settings->binary->path);
  }
  profile_free(profile);
  return NULL;
}
