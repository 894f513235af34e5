#include "import/recording.h"

#include "import/samples.h"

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

static bool add_mapping(struct recording *recording, const struct perf_record *record,
                        bool in_order, uint64_t time, uint64_t line, struct error *err) {
  if (!record->mapping.executable || record->process == UINT32_MAX)
    return true;
  if (!identity_accepts(&recording->identity, &record->mapping, line)) {
    if (in_order && perf_is_ordinary_file(record->mapping.path))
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
  if (part != PART_BUILD_IDS && perf_continues_sample(text))
    return only_records || part == PART_MEMORY || samples_continue(recording, line_trim(text), err);
  samples_close(recording);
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
  return part == PART_MEMORY ? samples_add_memory(recording, &head, err)
                             : samples_add(recording, &head, line, err);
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
  if (!samples_finish(recording, err) ||
      !identity_conclude(&recording->identity, recording->mapped, recording->file,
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
