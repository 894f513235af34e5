#include "import/recording.h"

#include "import/call_chain.h"
#include "import/identity.h"
#include "io/each_file.h"

#include <elf.h>

/* Skylake, which records this many branches, can garble the newest two. perf2bolt notices that in
 * the code it disassembles, but not in a binary that BOLT wrote; there it drops them. */
enum { SKYLAKE_DEPTH = 32, SKYLAKE_SUSPECTS = 2 };

struct recorded_event {
  bool seen, wanted, memory;
  uint32_t number; /* In the counts. */
};

/* One recording, on one host. */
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

static bool add_mapping(struct recording *recording, const struct perf_record *mapping,
                        struct error *err) {
  if (!mapping->executable || mapping->process == UINT32_MAX)
    return true;
  if (!identity_accepts(&recording->identity, mapping)) {
    if (!mapping->unordered)
      processes_map_other(&recording->processes, mapping);
    return true;
  }
  enum mapping_result result = processes_map(&recording->processes, mapping, err);
  if (result == MAPPING_FITS_NO_SEGMENT)
    identity_refuse(&recording->identity, mapping->line, err);
  recording->mapped |= result == MAPPING_ADDED;
  return result != MAPPING_CONFLICTS || error_locate(err, recording->file, mapping->line);
}

static bool finish(struct recording *recording, uint64_t line, struct error *err) {
  struct counts *counts = &recording->counts;
  if (!identity_conclude(&recording->identity, recording->mapped, recording->file,
                         recording->first_sample_line ? recording->first_sample_line : line,
                         recording->warnings, err))
    return false;
  if (counts->plain_uses[SAMPLE_USED] == 0 && counts->stack_uses[SAMPLE_USED] == 0)
    strings_add_format(recording->warnings, "%s: warning: no sample lies in the binary",
                       recording->file);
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
static bool add_record(void *context, const struct perf_record *record, struct error *err) {
  struct recording *recording = context;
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
  if (record->kind == PERF_EXEC)
    processes_exec(processes, record->process, time);
  /* For a process that ran before the recording, perf makes up a fork at time 0. */
  if (record->kind == PERF_FORK && record->process == record->thread &&
      record->process != record->parent && record->time != 0)
    processes_fork(processes, record, time);
  return true;
}

static bool knows(void *context, uint32_t id) {
  return processes_find(&((struct recording *)context)->processes, id) != NULL;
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

/* perf's default layout gives a thread's id, and without --show-task-events nothing says whose
 * thread it is. But that layout also names the file that the address lies in. */
static const struct task *find_process(struct recording *recording,
                                       const struct perf_sample *sample, bool names_binary) {
  if (!recording->last_process || recording->last_id != sample->id)
    recording->last_process = processes_find(&recording->processes, sample->id);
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
      depth += !branch_touches_kernel(&sample->branches[i]);
    recording->drops_newest_branches = depth == SKYLAKE_DEPTH;
  }
  counts_add_stack(&recording->counts, binary, process, sample,
                   recording->drops_newest_branches ? SKYLAKE_SUSPECTS : 0);
}

static bool add_sample(void *context, const struct perf_sample *sample, struct error *err) {
  struct recording *recording = context;
  const struct binary *binary = recording->settings->binary;
  struct counts *counts = &recording->counts;
  const struct recorded_event *event = &recording->events[sample->event];
  if (!event->seen)
    start_event(recording, sample);
  if (sample->problem && (event->wanted || event->memory))
    return error_at(err, recording->file, sample->line, "%s", sample->problem);
  bool names_binary = sample->location.file.length > 0 &&
                      identity_knows(&recording->identity, sample->location.file);
  const struct task *process = find_process(recording, sample, names_binary);
  if (event->memory && (sample->has_data || sample->only_memory))
    counts_add_memory(counts, binary, process, sample);
  if (sample->only_memory)
    return true;
  if (!event->wanted) {
    counts->plain_uses[DROPPED_OTHER_EVENT]++;
    counts->stack_uses[DROPPED_OTHER_EVENT]++;
    return true;
  }
  struct sample_address found = sample->has_ip || !process
                                    ? sample_address_of(binary, process, sample->ip)
                                    : (struct sample_address){DROPPED_NO_ADDRESS};
  if (sample->is_frame &&
      !frame_locate(binary, sample, names_binary, &recording->frame_style, &found, err))
    return error_locate(err, recording->file, sample->line);
  counts->plain_uses[found.use]++;
  if (found.use == SAMPLE_USED) {
    struct trace_key key = {{found.address}, TRACE_SAMPLE};
    trace_sum_slot(&counts->events.items[event->number].samples, &key)->count++;
    if (sample->location.symbol.length > 0)
      identity_check_symbol(&recording->identity, sample, found.address, names_binary);
  }
  if (sample->branch_count > 0)
    counts->stack_source = recording->file;
  if (sample->branch_count > 0 && process)
    add_stack(recording, process, sample);
  else
    counts->stack_uses[process ? DROPPED_NO_STACK : DROPPED_UNMAPPED]++;
  return true;
}

struct work {
  const struct listed_file *files;
  const struct import_settings *settings;
  struct counts *counts; /* For each thread. */
};

static bool read_file(void *context, size_t position, unsigned thread, string_list *warnings,
                      struct error *err) {
  struct work *work = context;
  const char *path = work->files[position].path;
  struct recording recording = {input_name(path), work->settings, &work->counts[thread], warnings};
  reset(&recording);
  bool ok =
      perf_read(path, &(struct perf_consumer){add_record, add_sample, knows, &recording}, err);
  reset(&recording);
  return ok;
}

bool recordings_read(const struct file_list *list, const struct import_settings *settings,
                     unsigned threads, struct counts *counts, string_list *warnings,
                     struct error *err) {
  size_t count = list->files.count;
  threads = threads_for(threads, count);
  struct work work = {list->files.items, settings, allocate(threads, sizeof *work.counts)};
  bool ok = each_file(count, threads, read_file, &work, warnings, err);
  for (unsigned i = 0; i < threads; i++)
    counts_join(counts, &work.counts[i]);
  free(work.counts);
  return ok;
}
