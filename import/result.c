#include "import/result.h"

#include "binary/cfg.h"
#include "locate/symbolize.h"

#include <inttypes.h>

/* The first release that was seen to read `T`, `S` and `E` records. */
enum { RELEASE_WITH_TRACES = 22 };

static const char *const reasons[SAMPLE_USES] = {
    [DROPPED_OTHER_EVENT] = "of another event",
    [DROPPED_UNMAPPED] = "in a process with no mapping of the binary",
    [DROPPED_KERNEL] = "in the kernel",
    [DROPPED_OUTSIDE] = "in code outside the binary",
    [DROPPED_NO_STACK] = "without a branch stack",
    [DROPPED_NO_ADDRESS] = "without an address",
    [DROPPED_NO_FUNCTION] = "outside every function of the binary",
    [DROPPED_NO_DATA_SYMBOL] = "of data outside every symbol",
    [DROPPED_NO_ROOM] = "that pre-aggregated text cannot hold",
};

static void drop(uint64_t *uses, enum sample_use use, uint64_t count) {
  uses[SAMPLE_USED] -= count;
  uses[use] += count;
}

static void summarize(const uint64_t *uses, const char *noun, string_list *summary) {
  uint64_t total = 0;
  for (int use = 0; use < SAMPLE_USES; use++)
    total += uses[use];
  if (total > 0)
    strings_add_format(summary, "%s: %" PRIu64 " read, %" PRIu64 " used, %" PRIu64 " dropped", noun,
                       total, uses[SAMPLE_USED], total - uses[SAMPLE_USED]);
  for (int use = SAMPLE_USED + 1; use < SAMPLE_USES; use++)
    if (uses[use] > 0)
      strings_add_format(summary, "  dropped %" PRIu64 " %s", uses[use], reasons[use]);
}

/* Where the binary does not show its functions, only a return is known to come from another. */
static bool comes_from_within(const struct binary *binary, uint64_t from, uint64_t to) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, to);
  if (function)
    return elf_symbol_at(&binary->functions, from) == function;
  return from != TRACE_OUTSIDE && !binary_has_return_at(binary, from);
}

/* As a branch and a fall-through, which every release reads. */
static void add_split(struct trace_sum *sum, const struct binary *binary,
                      const struct trace_slot *slot) {
  uint64_t from = slot->key.addresses[0], to = slot->key.addresses[1], end = slot->key.addresses[2];
  trace_sum_add(sum, &(struct trace_key){{from, to}, TRACE_BRANCH}, slot->count,
                slot->mispredictions);
  if (end == TRACE_UNKNOWN)
    return;
  bool within = comes_from_within(binary, from, to);
  /* In a binary that BOLT wrote, perf2bolt ignores `f`. It credits the edge from a call's block by
   * starting the fall-through inside the call, which it does by itself only for a `T` record. */
  if (binary->bolted && binary_has_return_at(binary, from))
    to--;
  trace_sum_add(
      sum,
      &(struct trace_key){{to, end}, within ? TRACE_FALL_THROUGH : TRACE_EXTERNAL_FALL_THROUGH},
      slot->count, 0);
}

/* Release 22 has no mispredictions on a `T` record, so they go on a `B` record of their own. */
static void add_whole(struct trace_sum *sum, const struct trace_slot *slot) {
  bool has_fall_through = slot->key.addresses[2] != TRACE_UNKNOWN;
  struct trace_key branch = {{slot->key.addresses[0], slot->key.addresses[1]}, TRACE_BRANCH};
  if (has_fall_through)
    trace_sum_add(sum, &slot->key, slot->count, 0);
  if (!has_fall_through || slot->mispredictions > 0)
    trace_sum_add(sum, &branch, has_fall_through ? 0 : slot->count, slot->mispredictions);
}

/* Releases after 22 take an address for that of a library only if its build-id stands before it. */
static void add_prefixes(struct profile *profile, const struct binary *binary) {
  const char *prefix = arena_copy_string(&profile->arena, binary->build_id);
  for (size_t i = 0; i < profile->trace_count; i++)
    for (int at = 0; at < TRACE_ADDRESSES; at++)
      if (profile->traces[i].addresses[at] != TRACE_OUTSIDE)
        profile->traces[i].objects[at] = prefix;
}

static void finish_traces(struct counts *counts, const struct binary *binary, struct trace_sum *sum,
                          struct profile *profile) {
  bool saturated = false;
  profile->header.format = FORMAT_PREAGGREGATED;
  trace_sum_finish(sum, profile, &saturated);
  if (binary->library && binary->build_id)
    add_prefixes(profile, binary);
  for (int use = 0; use < DROPPED_NO_ROOM; use++) {
    counts->memory_uses[DROPPED_NO_ROOM] += counts->memory_uses[use];
    counts->memory_uses[use] = 0;
  }
}

static bool build_from_stacks(struct counts *counts, const struct import_settings *settings,
                              struct profile *profile, struct error *err) {
  bool whole = settings->release >= RELEASE_WITH_TRACES;
  if (counts->plain_source)
    return error_set(err, "%s has branch stacks but %s has plain samples; they do not add up",
                     counts->stack_source, counts->plain_source);
  struct trace_sum sum = {0};
  for (size_t i = 0; i < counts->stacks.slots.count; i++)
    if (whole)
      add_whole(&sum, &counts->stacks.slots.items[i]);
    else
      add_split(&sum, settings->binary, &counts->stacks.slots.items[i]);
  finish_traces(counts, settings->binary, &sum, profile);
  return true;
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
static bool gather_samples(struct counts *counts, struct header *header, struct trace_sum *sum,
                           struct error *err) {
  bool only_memory = true;
  for (uint32_t i = 0; i < counts->events.count; i++)
    if (counts->events.items[i].samples.slots.count > 0)
      only_memory &= event_samples_memory(names_text(&counts->event_names, i));
  for (uint32_t i = 0; i < counts->events.count; i++) {
    struct event_samples *event = &counts->events.items[i];
    if (event->samples.slots.count == 0 ||
        (event_samples_memory(names_text(&counts->event_names, i)) && !only_memory))
      drop(counts->plain_uses, DROPPED_OTHER_EVENT, trace_sum_weight(&event->samples));
    else if (add_event(header, names_text(&counts->event_names, i), event->source, err))
      trace_sum_move(sum, &event->samples, WEIGHT_ONE);
    else
      return false;
  }
  return true;
}

static bool finish_fdata(struct counts *counts, const struct binary *binary,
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
  struct record_sum *sum = &counts->memory;
  for (size_t i = 0; i < samples->slots.count; i++) {
    const struct trace_slot *slot = &samples->slots.items[i];
    if (!symbolize_sample(sum, binary, slot->key.addresses[0], slot->count))
      drop(counts->plain_uses, DROPPED_NO_FUNCTION, slot->count);
  }
  bool saturated = false;
  record_sum_commit(sum, WEIGHT_ONE);
  record_sum_finish(sum, profile, &saturated);
  return true;
}

static bool build_from_samples(struct counts *counts, const struct import_settings *settings,
                               struct profile *profile, struct error *err) {
  struct trace_sum sum = {0};
  bool ok = gather_samples(counts, &profile->header, &sum, err);
  if (ok && settings->format != IMPORT_PREAGGREGATED)
    ok = finish_fdata(counts, settings->binary, &sum, profile, err);
  else if (ok && settings->release && settings->release < RELEASE_WITH_TRACES)
    ok = error_set(err, "BOLT %u does not read plain samples as pre-aggregated text; use fdata",
                   settings->release);
  else if (ok)
    finish_traces(counts, settings->binary, &sum, profile);
  trace_sum_free(&sum);
  return ok;
}

struct profile *result_build(struct counts *counts, const struct import_settings *settings,
                             string_list *summary, struct error *err) {
  struct profile *profile = profile_new();
  bool stacks = counts->stack_source && settings->format != IMPORT_FDATA;
  const uint64_t *uses = stacks ? counts->stack_uses : counts->plain_uses;
  if ((stacks ? build_from_stacks : build_from_samples)(counts, settings, profile, err)) {
    summarize(uses, stacks ? "branch stacks" : "samples", summary);
    summarize(counts->memory_uses, "memory samples", summary);
    if (uses[SAMPLE_USED] > 0 || counts->memory_uses[SAMPLE_USED] > 0)
      return profile;
    error_set(err, "no sample of %s could be used, so there is no profile to write",
              settings->binary->path);
  }
  profile_free(profile);
  return NULL;
}
