#include "import/recording.h"

#include "import/events.h"

#include <elf.h>
#include <inttypes.h>

/* Skylake, which records this many branches, can garble the newest two. perf2bolt notices that in
 * the code it disassembles, but not in a binary that BOLT wrote; there it drops them. */
enum { SKYLAKE_DEPTH = 32, SKYLAKE_SUSPECTS = 2 };

struct recording *recording_new(const struct import_settings *settings, const char *file) {
  struct recording *recording = allocate(1, sizeof *recording);
  recording->file = file;
  recording->settings = settings;
  recording->processes.binary = settings->binary;
  identity_start(&recording->identity, settings);
  return recording;
}

void recording_free(struct recording *recording) {
  tally_free(&recording->tally);
  identity_free(&recording->identity);
  processes_free(&recording->processes);
  free(recording->stack.items);
  free(recording);
}

/* Programs copy their own code onto huge pages, which then stand where the binary stood. */
static bool is_ordinary_file(struct line path) {
  return line_starts_with(path, "/") && !line_starts_with(path, "//") &&
         !line_starts_with(path, "/anon_hugepage") && !line_starts_with(path, "/memfd:") &&
         !word_ends_with(path, ')');
}

static bool add_mapping(struct recording *recording, const struct perf_record *record,
                        bool in_order, uint64_t time, uint64_t line, struct error *err) {
  if (!record->mapping.executable || record->process == UINT32_MAX)
    return true;
  if (!identity_accepts(&recording->identity, &record->mapping, line)) {
    if (in_order && is_ordinary_file(record->mapping.path))
      processes_map_other(&recording->processes, record);
    return true;
  }
  enum mapping_result result = processes_map(&recording->processes, record, time, line, err);
  if (result == MAPPING_FITS_NO_SEGMENT)
    identity_refuse(&recording->identity, line, err);
  recording->mapped |= result == MAPPING_ADDED;
  return result != MAPPING_CONFLICTS;
}

/* Unless the events come `in_order` with the samples, a process keeps all that it ever mapped. */
static bool add_record(struct recording *recording, const struct perf_head *head, bool in_order,
                       uint64_t line, struct error *err) {
  struct perf_record record;
  if (!perf_parse_record(head->rest, &record, err))
    return false;
  struct processes *processes = &recording->processes;
  processes_add_thread(processes, record.process, record.thread);
  if (record.kind == RECORD_MAPPING)
    return add_mapping(recording, &record, in_order, head->time, line, err);
  if (record.kind == RECORD_EXEC)
    processes_exec(processes, record.process, in_order ? head->time : 0);
  /* For a process that ran before the recording, perf makes up a fork at time 0. */
  if (record.kind == RECORD_FORK && record.process == record.thread &&
      record.process != record.parent && head->time != 0)
    processes_fork(processes, &record, in_order ? head->time : 0);
  return true;
}

static bool find_event(struct recording *recording, struct line name, size_t *id,
                       struct error *err) {
  *id = tally_event(&recording->tally, name, recording->file);
  struct recorded_event *event = &recording->events[*id];
  if (event->seen)
    return true;
  if (*id == MOST_EVENTS)
    return error_set(err, "the recording has more than the limit of %d events", MOST_EVENTS);
  if (memchr(name.text, '\0', name.length))
    return error_set(err, "the line holds a NUL byte, so the file is damaged");
  const char *wanted = recording->settings->event;
  *event = (struct recorded_event){
      .seen = true,
      .wanted = !wanted || events_are_same(wanted, recording->tally.events.items[*id].name),
      .memory = perf_is_memory_event(name)};
  recording->names_events |= name.length > 0;
  return true;
}

/* Several layouts are valid, so a field too few or too many shows only beside the other lines. */
static bool check_layout(struct recording *recording, const struct perf_head *head,
                         struct recorded_event *event, const struct perf_sample *sample,
                         uint64_t line, struct error *err) {
  bool empty_stack = recording->tally.stack_source || sample->address_count == 0;
  if (head->event.length == 0)
    return !recording->names_events || empty_stack ||
           error_set(err, "expected an event's name and a colon, as on the lines before");
  if (!event->layout_line) {
    event->layout_line = line;
    event->address_count = sample->address_count;
  }
  return sample->address_count == event->address_count ||
         error_set(err, "found %u addresses after the event, but line %" PRIu64 " has %u",
                   sample->address_count, event->layout_line, event->address_count);
}

/* perf's default layout gives a thread's id, and without --show-task-events nothing says whose
 * thread it is. But that layout also names the file that the address lies in. */
static const struct task *find_process(struct recording *recording, uint32_t id,
                                       const struct perf_sample *sample) {
  const struct task *process = processes_find(&recording->processes, id);
  if (sample->file.length == 0 ||
      (process && task_load_at(process, recording->settings->binary, sample->ip)) ||
      !identity_knows(&recording->identity, sample->file))
    return process;
  const struct task *adopter = processes_adopt(&recording->processes, id, sample->ip);
  return adopter ? adopter : process;
}

static void count_stack(struct recording *recording, const struct task *process) {
  const struct binary *binary = recording->settings->binary;
  const branch_stack *stack = &recording->stack;
  recording->drops_newest_branches |=
      binary->bolted && binary->machine == EM_X86_64 && stack->count == SKYLAKE_DEPTH;
  size_t skipped = recording->drops_newest_branches ? MIN(stack->count, SKYLAKE_SUSPECTS) : 0;
  tally_stack(&recording->tally, binary, process, stack->items + skipped, stack->count - skipped);
}

static void count_memory(struct recording *recording, const struct task *process,
                         const struct perf_sample *sample) {
  if (process)
    tally_memory(&recording->tally, recording->settings->binary, process, sample);
  else
    recording->tally.memory_fates[FATE_UNMAPPED]++;
}

static bool add_sample(struct recording *recording, const struct perf_head *head, uint64_t line,
                       struct error *err) {
  struct tally *tally = &recording->tally;
  size_t id;
  if (!find_event(recording, head->event, &id, err))
    return false;
  struct recorded_event *event = &recording->events[id];
  if (!event->wanted && !event->memory) {
    tally_drop(tally, FATE_OTHER_EVENT);
    return true;
  }
  struct perf_sample sample;
  if (!perf_parse_sample(head->rest, &sample, err))
    return false;
  bool has_stack = sample.stack.length > 0;
  if (has_stack ? !branch_stack_parse(sample.stack, &recording->stack, err)
                : !check_layout(recording, head, event, &sample, line, err))
    return false;
  const struct task *process = find_process(recording, head->id, &sample);
  if (event->memory && sample.address_count == 2)
    count_memory(recording, process, &sample);
  if (has_stack && event->wanted)
    tally->stack_source = recording->file;
  if (!event->wanted || !process) {
    tally_drop(tally, event->wanted ? FATE_UNMAPPED : FATE_OTHER_EVENT);
    return true;
  }
  tally_plain(tally, recording->settings->binary, process, id, &sample);
  if (has_stack)
    count_stack(recording, process);
  else
    tally->stack_fates[FATE_NO_STACK]++;
  return true;
}

/* The section repeats the samples of every event; only the loads among them say something new. */
static bool add_memory_sample(struct recording *recording, const struct perf_head *head,
                              struct error *err) {
  struct perf_sample sample;
  if (!perf_parse_sample(head->rest, &sample, err))
    return false;
  if (perf_is_memory_event(head->event))
    count_memory(recording, processes_find(&recording->processes, head->id), &sample);
  return true;
}

static bool add_build_id(struct recording *recording, struct line text, uint64_t line,
                         struct error *err) {
  struct line rest = text, first = word_take(&rest);
  if (*first.text == '/' || *first.text == '[') /* A file that has no build-id. */
    return true;
  if (!word_is_hex(first) || rest.length == 0)
    return error_set(err, "expected a build-id and a path, found '%.*s'", QUOTED(text));
  identity_list(&recording->identity, text, line);
  return true;
}

static bool add_line(struct recording *recording, enum part part, struct line text, uint64_t line,
                     struct error *err) {
  bool only_records = part == PART_MAPPINGS || part == PART_TASKS;
  if (only_records && !memmem(text.text, text.length, "PERF_RECORD_", strlen("PERF_RECORD_")))
    return true;
  /* Whether a frame shows an address or a file offset depends on perf's version. */
  if (perf_is_frame(text))
    return only_records || part == PART_MEMORY ||
           error_set(err, "found a call chain; run perf script with -G to leave those out");
  text = line_trim(text);
  if (part == PART_BUILD_IDS)
    return add_build_id(recording, text, line, err);
  struct perf_head head;
  if (!perf_parse_head(text, &head, err))
    return false;
  if (only_records)
    return head.kind != PERF_RECORD || add_record(recording, &head, false, line, err);
  if (head.kind != PERF_SAMPLE && part != PART_PLAIN_TEXT)
    return error_set(err, "expected a sample, found '%.*s'; the header's section lengths are wrong",
                     QUOTED(text));
  if (head.kind == PERF_BUILD_ID)
    return add_build_id(recording, text, line, err);
  if (head.kind == PERF_RECORD)
    return add_record(recording, &head, true, line, err);
  if (!recording->first_sample_line)
    recording->first_sample_line = line;
  return part == PART_MEMORY ? add_memory_sample(recording, &head, err)
                             : add_sample(recording, &head, line, err);
}

bool recording_add_line(struct recording *recording, enum part part, struct line text,
                        uint64_t line, struct error *err) {
  return add_line(recording, part, text, line, err) || error_locate(err, recording->file, line);
}

bool recording_can_place(const struct recording *recording, struct line text) {
  struct perf_head head;
  struct error reported_later;
  return !perf_parse_head(line_trim(text), &head, &reported_later) ||
         processes_find(&recording->processes, head.id);
}

bool recording_finish(struct recording *recording, uint64_t line, struct tally *total,
                      string_list *warnings, struct error *err) {
  struct tally *tally = &recording->tally;
  if (!identity_conclude(&recording->identity, recording->mapped, recording->file,
                         recording->first_sample_line ? recording->first_sample_line : MAX(line, 1),
                         warnings, err))
    return false;
  if (tally->plain_fates[FATE_USED] == 0 && tally->stack_fates[FATE_USED] == 0)
    strings_add_format(warnings, "%s: warning: no sample lies in the binary", recording->file);
  else if (!tally->stack_source)
    tally->plain_source = recording->file;
  tally_join(total, tally);
  return true;
}
