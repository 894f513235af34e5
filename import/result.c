#include "import/result.h"

#include "binary/cfg.h"
#include "locate/symbolize.h"

#include <inttypes.h>

/* The first release that was seen to read `T`, `S` and `E` records. */
enum { RELEASE_WITH_TRACES = 22 };
/* Errors of the hardware put fewer addresses inside instructions than this, or less than one part
 * in so many of the weight. */
enum { FEWEST_MISPLACED = 5, MISPLACED_PARTS = 100 };

static const char *const reasons[SAMPLE_USES] = {
    [DROPPED_OTHER_EVENT] = "of another event",
    [DROPPED_OTHER_PROCESS] = "of another process",
    [DROPPED_UNMAPPED] = "in a process with no mapping of the binary",
    [DROPPED_KERNEL] = "in the kernel",
    [DROPPED_OUTSIDE] = "in code outside the binary",
    [DROPPED_NO_STACK] = "without a branch stack",
    [DROPPED_NO_ADDRESS] = "without an address",
    [DROPPED_NO_FUNCTION] = "outside every function of the binary",
    [DROPPED_NO_DATA_SYMBOL] = "of data outside every symbol",
    [DROPPED_REWRITTEN] = "in code that BOLT rewrote",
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

static struct profile *finish_traces(struct trace_sum *sum, const struct header *header) {
  struct profile *profile = profile_new();
  header_add(&profile->header, header);
  profile->header.format = FORMAT_PREAGGREGATED;
  bool saturated = false;
  trace_sum_finish(sum, profile, &saturated);
  return profile;
}

/* The branch stacks in the records that the wanted release reads. */
static struct profile *for_release(const struct trace_sum *stacks,
                                   const struct import_settings *settings) {
  struct trace_sum sum = {0};
  for (size_t i = 0; i < stacks->slots.count; i++)
    if (settings->release >= RELEASE_WITH_TRACES)
      add_whole(&sum, &stacks->slots.items[i]);
    else
      add_split(&sum, settings->binary, &stacks->slots.items[i]);
  return finish_traces(&sum, &(struct header){0});
}

static bool add_event(struct header *header, const char *name, const char *source,
                      struct error *err) {
  struct header own = {FORMAT_FDATA, .samples = true, .events = {(char **)&name, *name != '\0'},
                       .source = source, .events_source = source};
  struct error conflict;
  if (!header_agrees(header, &own, &conflict))
    return error_set(err, "%s, so choose one with --event", conflict.message);
  header_add(header, &own);
  return true;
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

static void summarize_all(const struct counts *counts, const struct symbolize_report *report,
                          string_list *summary) {
  if (counts->preaggregated_records > 0)
    strings_add_format(summary, "pre-aggregated records: %" PRIu64 " read",
                       counts->preaggregated_records);
  if (counts->stack_source)
    summarize(counts->stack_uses, "branch stacks", summary);
  else
    summarize(counts->plain_uses, "samples", summary);
  summarize(counts->memory_uses, "memory samples", summary);
  if (counts->lost_records > 0)
    strings_add_format(summary,
                       "lost records: %" PRIu64
                       "; give perf record larger buffers with -m, or a lower rate",
                       counts->lost_records);
  if (counts->decoder_errors > 0)
    strings_add_format(summary, "errors of perf's trace decoder: %" PRIu64, counts->decoder_errors);
  if (report->fall_throughs > 0)
    strings_add_format(summary, "fall-throughs: %" PRIu64 " read, %" PRIu64 " do not fit the code",
                       report->fall_throughs, report->mismatches);
  if (report->density >= ENOUGH_DENSITY)
    strings_add_format(summary, "density: %.1f, which is enough", report->density);
  else if (report->density > 0)
    strings_add_format(summary,
                       "density: %.*f; it takes %.1f times as many samples to reach BOLT's %.0f",
                       report->density < 0.1 ? 4 : 1, report->density,
                       ENOUGH_DENSITY / report->density, ENOUGH_DENSITY);
}

static bool check_format(const struct counts *counts, const struct import_settings *settings,
                         bool to_fdata, struct error *err) {
  if (counts->stack_source && counts->plain_source)
    return error_set(err, "%s has branch stacks but %s has plain samples; they do not add up",
                     counts->stack_source, counts->plain_source);
  if (to_fdata &&
      (counts->stack_source ? settings->code_problem != NULL : settings->binary->stripped))
    return error_at(err, settings->binary->path, 0, "%s; or else pass --format=preaggregated",
                    settings->code_problem);
  if (!to_fdata && !counts->stack_source && settings->release &&
      settings->release < RELEASE_WITH_TRACES)
    return error_set(err, "BOLT %u does not read plain samples as pre-aggregated text; use fdata",
                     settings->release);
  return true;
}

/* Without a build-id, only the code can show another build. The kernel patches its own. */
static bool check_placement(const struct counts *counts, const struct import_settings *settings,
                            const struct symbolize_report *report, string_list *warnings,
                            struct error *err) {
  if (!counts->unproven_source || settings->ignore_build_id || is_kernel(settings->binary) ||
      report->misplaced < FEWEST_MISPLACED ||
      report->misplaced_weight < report->inside / MISPLACED_PARTS)
    return true;
  /* Scripts write plain samples as text too, with any address within a block. BOLT takes those. */
  bool is_sure = counts->stack_source || counts->has_unproven_data;
  error_at(err, counts->unproven_source, 0,
           "%s%" PRIu64 " addresses lie inside instructions of %s, so another build %s; give the "
           "binary that was recorded, or pass --ignore-build-id",
           is_sure ? "" : "warning: ", report->misplaced, settings->binary->path,
           is_sure ? "ran" : "may have run");
  if (!is_sure)
    strings_add(warnings, err->message);
  return !is_sure;
}

/* Branch stacks are converted even if the output is pre-aggregated text, since only that shows
 * whether they fit the code. Sets `*fdata`, which may stay NULL unless it is the output. */
static bool convert(struct counts *counts, const struct import_settings *settings,
                    const struct profile *traces, bool to_fdata, struct profile **fdata,
                    struct symbolize_report *report, string_list *warnings, struct error *err) {
  const char *file = counts->stack_source ? counts->stack_source : counts->plain_source;
  if (!to_fdata && (!counts->stack_source || settings->code_problem))
    return true;
  bool reads_code = (!settings->quiet || counts->unproven_source) && !settings->code_problem;
  struct symbolize_options options = {settings->threads, reads_code, &counts->memory};
  if (!(*fdata = symbolize(traces, settings->binary, options, report, err)))
    return !to_fdata;
  if (traces->header.samples)
    drop(counts->plain_uses, DROPPED_NO_FUNCTION, report->outside);
  if (settings->ignore_build_id)
    report->false_sources = 0;
  return (!(counts->stack_source || counts->preaggregated_source) ||
          symbolize_check(report, file, settings->binary, warnings, err)) &&
         check_placement(counts, settings, report, warnings, err);
}

struct profile *result_build(struct counts *counts, const struct import_settings *settings,
                             string_list *warnings, string_list *summary, struct error *err) {
  const struct binary *binary = settings->binary;
  bool stacks = counts->stack_source != NULL;
  bool to_fdata = settings->format == IMPORT_AUTO ? !stacks || counts->preaggregated_source
                                                  : settings->format == IMPORT_FDATA;
  for (size_t i = 0; i < counts->pids_seen.count; i++)
    if (!counts->pids_seen.items[i])
      strings_add_format(warnings, "warning: --pid %" PRIu32 " has no sample",
                         settings->pids.items[i]);
  struct header header = {0};
  struct trace_sum samples = {0};
  struct profile *profile = NULL;
  struct symbolize_report report = {0};
  if (check_format(counts, settings, to_fdata, err) &&
      (stacks || gather_samples(counts, &header, &samples, err))) {
    struct profile *split = stacks && !to_fdata ? for_release(&counts->stacks, settings) : NULL;
    struct profile *traces = finish_traces(stacks ? &counts->stacks : &samples, &header),
                   *fdata = NULL;
    if (convert(counts, settings, traces, to_fdata, &fdata, &report, warnings, err))
      profile = to_fdata ? fdata : stacks ? split : traces;
    struct profile *made[] = {split, traces, fdata};
    for (size_t i = 0; i < COUNT_OF(made); i++)
      profile_free(made[i] == profile ? NULL : made[i]);
  }
  header_free(&header);
  trace_sum_free(&samples);
  if (!profile)
    return NULL;
  if (!to_fdata && binary->library && binary->build_id)
    add_prefixes(profile, binary);
  for (int use = 0; !to_fdata && use < DROPPED_NO_ROOM; use++) {
    counts->memory_uses[DROPPED_NO_ROOM] += counts->memory_uses[use];
    counts->memory_uses[use] = 0;
  }
  summarize_all(counts, &report, summary);
  if (profile->trace_count > 0 || profile->record_count > 0 || counts->memory_uses[SAMPLE_USED] > 0)
    return profile;
  error_set(err, "no sample of %s could be used, so there is no profile to write", binary->path);
  profile_free(profile);
  return NULL;
}
