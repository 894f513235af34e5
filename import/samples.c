#include "import/samples.h"

#include "import/events.h"

#include <elf.h>
#include <inttypes.h>

/* Skylake, which records this many branches, can garble the newest two. perf2bolt notices that in
 * the code it disassembles, but not in a binary that BOLT wrote; there it drops them. */
enum { SKYLAKE_DEPTH = 32, SKYLAKE_SUSPECTS = 2 };

static bool find_event(struct recording *recording, struct line name, uint32_t *id,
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
      .wanted = !wanted || events_are_same(wanted, names_text(&recording->tally.event_names, *id)),
      .memory = perf_is_memory_event(name)};
  recording->names_events |= name.length > 0;
  return true;
}

/* Several layouts are valid, so a field too few or too many shows only beside the other lines. */
static bool check_layout(struct recording *recording, const struct perf_head *head,
                         struct recorded_event *event, const struct perf_sample *sample,
                         uint64_t line, struct error *err) {
  if (head->event.length == 0) {
    if (!recording->unnamed_line)
      recording->unnamed_line = line;
    return !recording->tally.stack_source ||
           sample->address_count <= recording->addresses_before_stack ||
           error_set(err, "expected a branch stack, as on the lines before, found '%.*s'",
                     QUOTED(line_trim(head->rest)));
  }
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
static const struct task *find_process(struct recording *recording, uint32_t id, uint64_t address,
                                       struct line file) {
  const struct task *process = processes_find(&recording->processes, id);
  if (file.length == 0 ||
      (process && task_load_at(process, recording->settings->binary, address)) ||
      !identity_knows(&recording->identity, file))
    return process;
  const struct task *adopter = processes_adopt(&recording->processes, id, address);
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

/* Counts the current sample, whose stack is `recording->stack` if it has one. */
static void count(struct recording *recording, const struct task *process, bool has_stack) {
  struct tally *tally = &recording->tally;
  struct current_sample *current = &recording->current;
  current->state = SAMPLE_COUNTED;
  if (!recording->events[current->event].wanted) {
    tally->plain_fates[FATE_OTHER_EVENT]++;
    tally->stack_fates[FATE_OTHER_EVENT]++;
    return;
  }
  tally_plain(tally, current->event, current->spot);
  if (has_stack)
    tally->stack_source = recording->file;
  if (has_stack && process)
    count_stack(recording, process);
  else
    tally->stack_fates[process ? FATE_NO_STACK : FATE_UNMAPPED]++;
}

bool samples_add(struct recording *recording, const struct perf_head *head, uint64_t line,
                 struct error *err) {
  const struct binary *binary = recording->settings->binary;
  struct current_sample *current = &recording->current;
  if (!find_event(recording, head->event, &current->event, err))
    return false;
  struct recorded_event *event = &recording->events[current->event];
  current->id = head->id;
  if (!event->wanted && !event->memory) { /* Its fields may be anything, as for a tracepoint. */
    current->state = SAMPLE_OPEN;
    return true;
  }
  struct perf_sample sample;
  if (!perf_parse_sample(head->rest, &sample, err))
    return false;
  bool has_stack = sample.stack.length > 0;
  if (has_stack ? !branch_stack_parse(sample.stack, &recording->stack, err)
                : !check_layout(recording, head, event, &sample, line, err))
    return false;
  if (has_stack)
    recording->addresses_before_stack =
        MAX(recording->addresses_before_stack, sample.address_count);
  current->is_bare_stack = has_stack && head->event.length == 0 && sample.address_count == 0;
  const struct task *process = find_process(recording, head->id, sample.ip, sample.file);
  if (event->memory && sample.address_count == 2)
    tally_memory(&recording->tally, binary, process, &sample);
  current->spot = sample.address_count > 0 || !process ? spot_at(binary, process, sample.ip)
                                                       : (struct spot){FATE_NO_ADDRESS};
  if (sample.address_count > 0 || has_stack)
    count(recording, process, has_stack);
  else
    current->state = SAMPLE_AWAITS_FRAME;
  return true;
}

static bool take_first_frame(struct recording *recording, struct line text, struct error *err) {
  const struct binary *binary = recording->settings->binary;
  struct current_sample *current = &recording->current;
  struct perf_frame frame;
  if (!perf_parse_frame(text, &frame, err))
    return false;
  current->state = SAMPLE_OPEN;
  const struct task *process = find_process(recording, current->id, frame.address, frame.file);
  if (!identity_knows(&recording->identity, frame.file))
    return frame_locate_other(binary, process, &frame, &current->spot, err);
  return frame_locate_own(binary, process, &frame, &recording->frame_style, &current->spot, err);
}

bool samples_continue(struct recording *recording, struct line text, struct error *err) {
  struct current_sample *current = &recording->current;
  if (current->state == SAMPLE_COUNTED)
    return error_set(err,
                     "expected a process id first, found '%.*s'; if this is a call chain, run perf "
                     "script with -G",
                     QUOTED(text));
  if (!perf_starts_with_branch(text))
    return current->state == SAMPLE_OPEN || take_first_frame(recording, text, err);
  if (!branch_stack_parse(text, &recording->stack, err))
    return false;
  count(recording, processes_find(&recording->processes, current->id), true);
  return true;
}

void samples_close(struct recording *recording) {
  if (recording->current.state != SAMPLE_COUNTED)
    count(recording, processes_find(&recording->processes, recording->current.id), false);
}

bool samples_finish(struct recording *recording, struct error *err) {
  samples_close(recording);
  /* A sample without an event may be an empty branch stack, which only the others can show. */
  return !recording->unnamed_line || !recording->names_events || recording->tally.stack_source ||
         error_at(err, recording->file, recording->unnamed_line,
                  "expected an event's name and a colon, as the other samples have");
}

/* The section repeats the samples of every event; only the loads among them say something new. */
bool samples_add_memory(struct recording *recording, const struct perf_head *head,
                        struct error *err) {
  struct perf_sample sample;
  if (!perf_parse_sample(head->rest, &sample, err))
    return false;
  if (perf_is_memory_event(head->event))
    tally_memory(&recording->tally, recording->settings->binary,
                 processes_find(&recording->processes, head->id), &sample);
  return true;
}

/* Each counts the sample whose text goes on at `at`, and returns the next line. NULL leaves a line
 * that is unusual, or that passes `limit`, to samples_add(). */

static const char *add_plain_alike(struct recording *recording, const struct task *process,
                                   const char *at, const char *limit) {
  struct tally *tally = &recording->tally;
  uint32_t event = recording->current.event;
  uint64_t ip;
  if (!(at = perf_take_short_sample(at, tally->event_names.list.items[event], &ip)) || at > limit)
    return NULL;
  tally_plain(tally, event, spot_at(recording->settings->binary, process, ip));
  tally->stack_fates[FATE_NO_STACK]++;
  return at;
}

static const char *add_stack_alike(struct recording *recording, const struct task *process,
                                   const char *at, const char *limit) {
  const char *end = rawmemchr(at, '\n');
  struct line text = line_trim((struct line){at, (size_t)(end - at)});
  struct error reported_later;
  if (end >= limit || text.length == 0 ||
      !branch_stack_parse(text, &recording->stack, &reported_later))
    return NULL;
  recording->tally.plain_fates[FATE_NO_ADDRESS]++;
  count_stack(recording, process);
  return end + 1;
}

size_t samples_add_alike(struct recording *recording, struct input *in, uint64_t most) {
  const struct current_sample *current = &recording->current;
  const struct recorded_event *event = &recording->events[current->event];
  bool stacks = current->is_bare_stack;
  if (current->state != SAMPLE_COUNTED || !event->wanted || (!stacks && event->address_count != 1))
    return 0;
  const char *start = in->cursor, *limit = start + MIN(most, (uint64_t)(in->limit - start));
  const struct task *process = NULL;
  uint32_t id;
  for (const char *at; in->cursor < limit && (at = perf_take_short_id(in->cursor, &id));
       in->line++) {
    if ((!process || process->id != id) && !(process = processes_find(&recording->processes, id)))
      break;
    if (!(at = stacks ? add_stack_alike(recording, process, at, limit)
                      : add_plain_alike(recording, process, at, limit)))
      break;
    in->cursor = at;
  }
  return (size_t)(in->cursor - start);
}
