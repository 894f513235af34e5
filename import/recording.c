#include "import/recording.h"

#include "format/load.h"
#include "format/preaggregated/preaggregated.h"
#include "import/call_chain.h"
#include "import/identity.h"
#include "io/each_file.h"

#include <elf.h>
#include <stdio.h>

/* Skylake, which records this many branches, can garble the newest two. perf2bolt notices that in
 * the code it disassembles, but not in a binary that BOLT wrote; there it drops them. */
enum { SKYLAKE_DEPTH = 32, SKYLAKE_SUSPECTS = 2 };

struct recorded_event {
  bool seen, wanted, memory;
  uint32_t number; /* In the counts. */
};

/* One recording, on one host, as far as it concerns one binary. */
struct recording {
  const char *file;
  const struct import_settings *settings;
  struct counts *total;
  string_list *warnings;

  struct counts counts;
  struct identity identity;
  struct processes processes;
  const struct task *last_process; /* That of `last_id`, or NULL. */
  uint32_t last_id;
  struct recorded_event events[PERF_MOST_EVENTS];
  enum frame_style frame_style;
  uint64_t first_sample_line;
  bool mapped, names_events, drops_newest_branches;
};

/* Frees the recording, and makes it ready for the next one in the file. */
static void reset(struct recording *recording) {
  counts_free(&recording->counts);
  identity_free(&recording->identity);
  processes_free(&recording->processes);
  *recording = (struct recording){recording->file,
                                  recording->settings,
                                  recording->total,
                                  recording->warnings,
                                  .identity = {recording->settings},
                                  .processes = {recording->settings->binary}};
}

static bool add_mapping(struct recording *recording, const struct perf_record *record,
                        struct error *err) {
  struct perf_record mapping = *record;
  bool of_kernel = line_starts_with(mapping.path, KERNEL_PATH);
  if (!mapping.executable ||
      (is_kernel(recording->settings->binary) ? !of_kernel : mapping.process == PERF_NO_PROCESS))
    return true;
  if (of_kernel)
    mapping.path.length = strlen(KERNEL_PATH);
  if (!identity_accepts(&recording->identity, &mapping)) {
    if (!mapping.unordered)
      processes_map_other(&recording->processes, &mapping);
    return true;
  }
  enum mapping_result result =
      of_kernel ? processes_map_kernel(&recording->processes, &mapping,
                                       line_after(record->path, mapping.path.length), err)
                : processes_map(&recording->processes, &mapping, err);
  if (result == MAPPING_FITS_NO_SEGMENT)
    identity_refuse(&recording->identity, mapping.line, err);
  recording->mapped |= result == MAPPING_ADDED;
  return result != MAPPING_CONFLICTS || error_locate(err, recording->file, mapping.line);
}

static bool finish(struct recording *recording, uint64_t line, struct error *err) {
  struct counts *counts = &recording->counts;
  bool sampled = counts->plain_uses[SAMPLE_USED] > 0 || counts->stack_uses[SAMPLE_USED] > 0;
  if (!identity_conclude(&recording->identity, recording->mapped, sampled, recording->file,
                         recording->first_sample_line ? recording->first_sample_line : line,
                         recording->warnings, err)) {
    size_t length = strlen(err->message);
    if (!recording->mapped && counts->lost_records > 0)
      snprintf(err->message + length, sizeof err->message - length,
               "; or perf lost its mapping among other records, and needs larger buffers (-m)");
    return false;
  }
  if (sampled && !recording->identity.proven) {
    counts->unproven_source = recording->file;
    counts->has_unproven_data = line == 0;
  }
  if (!sampled)
    strings_add_format(recording->warnings, "%s: warning: no sample lies in the binary %s",
                       recording->file, recording->settings->binary->path);
  else if (!counts->stack_source)
    counts->plain_source = recording->file;
  if (recording->settings->event && !recording->names_events)
    strings_add_format(recording->warnings,
                       "%s: warning: the samples name no event, so --event has no effect; add "
                       "'event' to the fields of perf script",
                       recording->file);
  counts_join(recording->total, counts);
  reset(recording);
  return true;
}

/* Unless the records come in order with the samples, a process keeps all that it ever mapped. */
static bool add_record(struct recording *recording, const struct perf_record *record,
                       struct error *err) {
  struct processes *processes = &recording->processes;
  uint64_t time = record->unordered ? 0 : record->time;
  recording->last_process = NULL;
  processes_add_thread(processes, record->process, record->thread);
  if (record->kind == PERF_END)
    return finish(recording, record->line, err);
  if (record->kind == PERF_MAPPING)
    return add_mapping(recording, record, err);
  if (record->kind == PERF_BUILD_ID)
    identity_list(&recording->identity, record);
  if (record->kind == PERF_LOST)
    recording->counts.lost_records = count_add(recording->counts.lost_records, record->count);
  recording->counts.decoder_errors += record->kind == PERF_DECODER_ERROR;
  if (record->kind == PERF_EXEC)
    processes_exec(processes, record->process, time);
  /* For a process that ran before the recording, perf makes up a fork at time 0. */
  if (record->kind == PERF_FORK && record->process == record->thread &&
      record->process != record->parent && record->time != 0)
    processes_fork(processes, record, time);
  return true;
}

static void start_event(struct recording *recording, const struct perf_sample *sample) {
  const char *wanted = recording->settings->event, *name = sample->event_name;
  recording->events[sample->event] = (struct recorded_event){
      true, !wanted || events_are_same(wanted, name), event_samples_memory(name),
      counts_event(&recording->counts, name, recording->file)};
  recording->names_events |= *name != '\0';
  if (!recording->first_sample_line)
    recording->first_sample_line = sample->line;
}

static bool is_chosen(struct recording *recording, uint32_t id) {
  const pid_list *pids = &recording->settings->pids;
  uint32_t process = processes_owner(&recording->processes, id);
  bool chosen = false;
  ARRAY_EXTEND(recording->counts.pids_seen, pids->count);
  for (size_t i = 0; i < pids->count; i++)
    if (pids->items[i] == process)
      chosen = recording->counts.pids_seen.items[i] = true;
  return chosen;
}

/* perf's default layout gives a thread's id, and without --show-task-events nothing says whose
 * thread it is. But that layout also names the file that the address lies in. */
static const struct task *find_process(struct recording *recording,
                                       const struct perf_sample *sample, bool names_binary) {
  if (!recording->last_process || recording->last_id != sample->id)
    recording->last_process =
        processes_find(&recording->processes,
                       is_kernel(recording->settings->binary) ? PERF_NO_PROCESS : sample->id);
  recording->last_id = sample->id;
  const struct task *process = recording->last_process, *adopted;
  if (names_binary &&
      !(process && task_image_at(process, recording->settings->binary, sample->ip)) &&
      (adopted = processes_adopt(&recording->processes, sample)))
    recording->last_process = adopted;
  return recording->last_process;
}

static void add_stack(struct recording *recording, const struct task *process,
                      const struct perf_sample *sample) {
  const struct binary *binary = recording->settings->binary;
  if (binary->bolted && binary->machine == EM_X86_64 && !recording->drops_newest_branches) {
    size_t depth = 0;
    for (size_t i = 0; i < sample->branch_count; i++)
      depth += is_kernel(binary) || !branch_touches_kernel(&sample->branches[i]);
    recording->drops_newest_branches = depth == SKYLAKE_DEPTH;
  }
  counts_add_stack(&recording->counts, binary, process, sample,
                   recording->drops_newest_branches ? SKYLAKE_SUSPECTS : 0);
}

static bool add_sample(struct recording *recording, const struct perf_sample *sample,
                       struct error *err) {
  const struct import_settings *settings = recording->settings;
  const struct binary *binary = settings->binary;
  struct counts *counts = &recording->counts;
  const struct recorded_event *event = &recording->events[sample->event];
  if (!event->seen)
    start_event(recording, sample);
  if (sample->problem && (event->wanted || event->memory))
    return error_at(err, recording->file, sample->line, "%s", sample->problem);
  bool names_binary = sample->location.file.length > 0 &&
                      identity_knows(&recording->identity, sample->location.file);
  const struct task *process = find_process(recording, sample, names_binary);
  bool chosen = settings->pids.count == 0 || is_chosen(recording, sample->id);
  if (event->memory && chosen && (sample->has_data || sample->only_memory))
    counts_add_memory(counts, binary, process, sample);
  if (sample->only_memory)
    return true;
  if (!event->wanted || !chosen) {
    enum sample_use use = chosen ? DROPPED_OTHER_EVENT : DROPPED_OTHER_PROCESS;
    counts->plain_uses[use]++;
    counts->stack_uses[use]++;
    return true;
  }
  struct sample_address found = sample->has_ip || !process
                                    ? sample_address_of(binary, process, sample->ip)
                                    : (struct sample_address){DROPPED_NO_ADDRESS};
  if (sample->is_frame &&
      !frame_locate(binary, sample, names_binary, &recording->frame_style, &found, err))
    return error_locate(err, recording->file, sample->line);
  counts->plain_uses[found.use]++;
  if (found.use == SAMPLE_USED && sample->location.symbol.length > 0)
    identity_check_symbol(&recording->identity, sample, found.address, names_binary);
  bool has_stack = sample->branch_count > 0 && !settings->ignore_branches;
  if (found.use == SAMPLE_USED && !has_stack) {
    struct trace_key key = {{found.address}, TRACE_SAMPLE};
    trace_sum_slot(&counts->events.items[event->number].samples, &key)->count++;
  }
  if (has_stack && sample->lacks_branches)
    return error_at(err, recording->file, 0,
                    "only some kinds of branch were recorded, so the way between them is unknown; "
                    "record with -j any, or pass --ignore-branches");
  if (has_stack)
    counts->stack_source = recording->file;
  if (has_stack && process)
    add_stack(recording, process, sample);
  else
    counts->stack_uses[process ? DROPPED_NO_STACK : DROPPED_UNMAPPED]++;
  return true;
}

/* The consumer of a file: one recording for each binary. */
struct recordings {
  struct recording *first, *end;
};

static bool take_record(void *context, const struct perf_record *record, struct error *err) {
  const struct recordings *all = context;
  for (struct recording *recording = all->first; recording < all->end; recording++)
    if (!add_record(recording, record, err))
      return false;
  return true;
}

static bool take_sample(void *context, const struct perf_sample *sample, struct error *err) {
  const struct recordings *all = context;
  for (struct recording *recording = all->first; recording < all->end; recording++)
    if (!add_sample(recording, sample, err))
      return false;
  return true;
}

static bool knows(void *context, uint32_t id) {
  const struct recordings *all = context;
  for (const struct recording *recording = all->first; recording < all->end; recording++)
    if (!processes_find(&recording->processes, id))
      return false;
  return true;
}

/* A thread may be called "B" or "f", but then an event or a record follows on its line. */
static bool is_preaggregated(struct line line) {
  return line.text && preaggregated_detect(line) && !memmem(line.text, line.length, ": ", 2) &&
         !memmem(line.text, line.length, "PERF_RECORD_", strlen("PERF_RECORD_"));
}

static bool read_preaggregated(struct input *in, struct recordings all, struct error *err) {
  const struct import_settings *settings = all.first->settings;
  const char *option = settings->event                            ? "--event"
                       : settings->pids.count                     ? "--pid"
                       : settings->mapped_as                      ? "--mapped-as"
                       : settings->ignore_branches                ? "--ignore-branches"
                       : all.end - all.first > 1                  ? "a second --binary"
                       : settings->format == IMPORT_PREAGGREGATED ? "--format=preaggregated"
                                                                  : NULL;
  if (option)
    return error_at(err, in->name, 0, "this is pre-aggregated text, to which %s does not apply",
                    option);
  struct profile *profile = profile_load_input(in, all.first->warnings, err);
  if (profile)
    counts_add_traces(all.first->total, settings->binary, profile);
  profile_free(profile);
  return profile != NULL;
}

struct work {
  const struct listed_file *files;
  const struct import_settings *settings;
  size_t binary_count;
  struct counts *counts; /* For each thread and binary. */
};

static bool read_file(void *context, size_t position, unsigned thread, string_list *warnings,
                      struct error *err) {
  const struct work *work = context;
  const char *path = work->files[position].path;
  size_t count = work->binary_count;
  struct recording *each = allocate(count, sizeof *each);
  for (size_t i = 0; i < count; i++) {
    each[i] = (struct recording){input_name(path), &work->settings[i],
                                 &work->counts[thread * count + i], warnings};
    reset(&each[i]);
  }
  struct recordings all = {each, each + count};
  struct input in = {.raw_samples = true};
  struct line first = {0};
  bool ok =
      input_open(&in, path, err) && (in.is_perf_data || input_peek_content(&in, &first, err)) &&
      (is_preaggregated(first)
           ? read_preaggregated(&in, all, err)
           : perf_read(&in, &(struct perf_consumer){take_record, take_sample, knows, &all}, err));
  input_free(&in);
  for (size_t i = 0; i < count; i++)
    reset(&each[i]);
  free(each);
  return ok;
}

bool recordings_read(const struct file_list *list, const struct import_settings *settings,
                     size_t binary_count, struct counts *counts, string_list *warnings,
                     struct error *err) {
  unsigned threads = threads_for(settings->threads, list->files.count);
  struct work work = {list->files.items, settings, binary_count,
                      allocate(threads * binary_count, sizeof *work.counts)};
  bool ok = each_file(list->files.count, threads, read_file, &work, warnings, err);
  for (size_t i = 0; i < threads * binary_count; i++)
    counts_join(&counts[i % binary_count], &work.counts[i]);
  free(work.counts);
  return ok;
}
