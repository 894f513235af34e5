#include "format/perf/text.h"

#include <inttypes.h>

enum { ADDRESS_WIDTH = 16 };

static bool send_sample(struct perf_text *reader, struct error *err) {
  reader->open = false;
  return reader->consumer->sample(reader->consumer->context, &reader->sample, err);
}

static bool send_record(struct perf_text *reader, struct perf_record *record, uint64_t line,
                        struct error *err) {
  record->line = line;
  return record->kind == PERF_OTHER ||
         reader->consumer->record(reader->consumer->context, record, err);
}

static bool take_stack(struct perf_text *reader, struct line text, struct error *err) {
  if (!branch_stack_parse(text, &reader->stack, err))
    return false;
  reader->sample.branches = reader->stack.items;
  reader->sample.branch_count = reader->stack.count;
  return reader->has_stacks = true;
}

/* Several layouts are valid, so a field too few or too many shows only beside the other lines. */
static bool parse_fields(struct perf_text *reader, const struct perf_head *head,
                         struct error *err) {
  struct perf_sample *sample = &reader->sample;
  struct line stack;
  if (!perf_parse_sample(head->rest, sample, &stack, err))
    return false;
  int addresses = sample->has_ip + sample->has_data;
  if (sample->only_memory)
    return true;
  if (stack.length > 0) {
    reader->addresses_before_stack = MAX(reader->addresses_before_stack, addresses);
    return take_stack(reader, stack, err);
  }
  if (head->event.length == 0) {
    if (!reader->unnamed_line)
      reader->unnamed_line = sample->line;
    return !reader->has_stacks || addresses <= reader->addresses_before_stack ||
           error_set(err, "expected a branch stack, as on the lines before, found '%.*s'",
                     QUOTED(line_trim(head->rest)));
  }
  __auto_type layout = &reader->layouts[sample->event];
  if (!layout->line) {
    layout->line = sample->line;
    layout->address_count = addresses;
  }
  return addresses == layout->address_count ||
         error_set(err, "found %d addresses after the event, but line %" PRIu64 " has %d",
                   addresses, layout->line, layout->address_count);
}

static bool take_sample(struct perf_text *reader, const struct perf_head *head, bool only_memory,
                        uint64_t line, struct error *err) {
  uint32_t event = names_intern(&reader->events, head->event.text, head->event.length);
  if (event == PERF_MOST_EVENTS)
    return error_at(err, reader->file, line, "the recording has more than the limit of %d events",
                    PERF_MOST_EVENTS);
  if (memchr(head->event.text, '\0', head->event.length))
    return error_at(err, reader->file, line, "the line holds a NUL byte, so the file is damaged");
  struct perf_sample *sample = &reader->sample;
  *sample = (struct perf_sample){line,
                                 head->id,
                                 event,
                                 names_text(&reader->events, event),
                                 .only_memory = only_memory,
                                 .location.offset = PERF_UNKNOWN};
  if (!parse_fields(reader, head, &reader->problem))
    sample->problem = reader->problem.message;
  reader->open = sample->problem || (!sample->has_ip && sample->branch_count == 0);
  return reader->open || send_sample(reader, err);
}

/* The first frame has the sample's address. After the frame of an inlined function comes that of
 * its caller, with the same address, and only this one names the file. */
static bool continue_sample(struct perf_text *reader, struct line text, uint64_t line,
                            struct error *err) {
  struct perf_sample *sample = &reader->sample;
  if (!reader->open)
    return error_at(err, reader->file, line,
                    "expected a process id first, found '%.*s'; if this is a call chain, run perf "
                    "script with -G",
                    QUOTED(text));
  if (perf_starts_with_branch(text))
    return take_stack(reader, text, err) ? send_sample(reader, err)
                                         : error_locate(err, reader->file, line);
  if (sample->problem || (sample->has_ip && !sample->location.inlined))
    return true;
  uint64_t address;
  struct perf_location location;
  if (!perf_parse_frame(text, &address, &location))
    return error_at(err, reader->file, line, "expected an address, found '%.*s'", QUOTED(text));
  if (sample->has_ip && address != sample->ip)
    return true;
  char *copy =
      memcpy(text_reserve(&reader->frame, text.length + INPUT_PADDING), text.text, text.length);
  memset(copy + text.length, '\n', INPUT_PADDING);
  sample->line = line;
  sample->has_ip = sample->is_frame = true;
  return perf_parse_frame((struct line){copy, text.length}, &sample->ip, &sample->location);
}

bool perf_text_line(struct perf_text *reader, enum part part, struct line text, uint64_t line,
                    struct error *err) {
  bool only_records = part == PART_MAPPINGS || part == PART_TASKS;
  if (only_records && !memmem(text.text, text.length, "PERF_RECORD_", strlen("PERF_RECORD_")))
    return true; /* These sections repeat the samples. */
  struct line trimmed = line_trim(text);
  if (part != PART_BUILD_IDS && perf_continues_sample(text))
    return only_records || part == PART_MEMORY || continue_sample(reader, trimmed, line, err);
  if (reader->open && !send_sample(reader, err))
    return false;
  struct perf_record record = {PERF_DECODER_ERROR, .count = 1};
  if (line_starts_with(trimmed, "instruction trace error") ||
      line_starts_with(trimmed, "unknown AUX error"))
    return part == PART_MEMORY || send_record(reader, &record, line, err);
  struct perf_head head;
  bool has_head = part != PART_BUILD_IDS && perf_parse_head(trimmed, &head);
  bool in_list = part == PART_BUILD_IDS || (!has_head && !reader->has_heads &&
                                            (*trimmed.text == '/' || *trimmed.text == '['));
  if ((part == PART_BUILD_IDS || part == PART_PLAIN_TEXT) &&
      perf_parse_build_id(text, in_list, &record))
    return send_record(reader, &record, line, err);
  if (!has_head)
    return error_at(
        err, reader->file, line, "expected %s, found '%.*s'",
        in_list ? "a build-id and a path"
                : "a line of perf script, with a process id first or before a time or an event",
        QUOTED(trimmed));
  reader->has_heads = true;
  if (!head.is_record)
    return only_records || take_sample(reader, &head, part == PART_MEMORY, line, err);
  if (!only_records && part != PART_PLAIN_TEXT)
    return error_at(err, reader->file, line,
                    "expected a sample, found '%.*s'; the header's section lengths are wrong",
                    QUOTED(trimmed));
  record = (struct perf_record){.time = head.time, .unordered = only_records};
  return perf_parse_record(head.rest, &record, err) ? send_record(reader, &record, line, err)
                                                    : error_locate(err, reader->file, line);
}

/* The next four take only what is spaced as perf does it, and return the text after it, or NULL.
 */

static inline const char *take_id(const char *at, uint32_t *id) {
  scan_vector bytes = scan_load(at);
  unsigned blanks = scan_run(SCAN_BITS(bytes == ' '));
  unsigned digits = scan_run(scan_digit_bits(bytes) >> blanks);
  if (digits == 0 || digits > 8 || at[blanks + digits] != ' ')
    return NULL;
  *id = (uint32_t)scan_short_decimal(at + blanks, digits);
  return at + blanks + digits + 1;
}

static inline const char *take_event_and_ip(const char *at, struct name event, uint64_t *ip) {
  at += scan_run(SCAN_BITS(scan_load(at) == ' '));
  if (!scan_equal(at, event.text, event.length) || at[event.length] != ' ')
    return NULL;
  at += event.length + 1;
  at += scan_run(SCAN_BITS(scan_load(at) == ' '));
  unsigned digits = scan_run(scan_hex_bits(scan_load(at)));
  if (digits == 0 || at[digits] != '\n')
    return NULL;
  *ip = scan_hex(at, digits);
  return at + digits + 1;
}

/* A line that differs from the `last` one only in its address, which has the last 16 columns. Its
 * end is known beforehand, so the processor can begin the next line while it works on this one. */
static inline const char *take_repeated(const char *at, struct line last, uint64_t *ip) {
  const char *column = at + last.length - ADDRESS_WIDTH - 1;
  scan_vector bytes = scan_load(column);
  unsigned blanks = scan_run(SCAN_BITS(bytes == ' '));
  if (blanks == ADDRESS_WIDTH || scan_hex_bits(bytes) != (0xFFFFU << blanks & 0xFFFF) ||
      column[ADDRESS_WIDTH] != '\n' || !scan_equal(at, last.text, (size_t)(column - at)))
    return NULL;
  *ip = scan_hex(column + blanks, ADDRESS_WIDTH - blanks);
  return at + last.length;
}

static const char *take_bare_stack(struct perf_text *reader, const char *at) {
  const char *end = rawmemchr(at, '\n');
  struct line text = line_trim((struct line){at, (size_t)(end - at)});
  return text.length > 0 && take_stack(reader, text, &reader->problem) ? end + 1 : NULL;
}

bool perf_text_alike(struct perf_text *reader, struct input *in, bool only_known, uint64_t *room,
                     struct error *err) {
  struct perf_sample *sample = &reader->sample;
  if (reader->open || sample->line != in->line || sample->has_data || sample->is_frame)
    return true;
  struct name event = reader->events.list.items[sample->event];
  bool stacks = sample->branch_count > 0;
  if (stacks ? sample->has_ip || event.length > 0 : event.length == 0)
    return true;
  sample->location = (struct perf_location){.offset = PERF_UNKNOWN};
  const struct perf_consumer consumer = *reader->consumer;
  const char *start = in->cursor, *limit = start + MIN(*room, (uint64_t)(in->limit - start));
  struct line last = {0};
  for (const char *at; in->cursor < limit; in->cursor = at) {
    if (!last.text || last.length > (size_t)(limit - in->cursor) ||
        !(at = take_repeated(in->cursor, last, &sample->ip))) {
      uint32_t id;
      const char *fields = take_id(in->cursor, &id);
      if (!fields || (only_known && id != sample->id && !consumer.knows(consumer.context, id)))
        break;
      at = stacks ? take_bare_stack(reader, fields) : take_event_and_ip(fields, event, &sample->ip);
      if (!at || at > limit)
        break;
      sample->id = id;
      bool has_column = !stacks && at - fields > ADDRESS_WIDTH + 2 &&
                        at[-ADDRESS_WIDTH - 2] == ' ' &&
                        !memchr(at - ADDRESS_WIDTH - 1, ':', ADDRESS_WIDTH);
      last = (struct line){has_column ? in->cursor : NULL, (size_t)(at - in->cursor)};
    }
    sample->line = ++in->line;
    if (!consumer.sample(consumer.context, sample, err))
      return false;
  }
  *room -= (uint64_t)(in->cursor - start);
  return true;
}

bool perf_text_end(struct perf_text *reader, uint64_t line, struct error *err) {
  if (reader->open && !send_sample(reader, err))
    return false;
  /* A sample without an event may be an empty branch stack, which only the others can show. */
  if (reader->unnamed_line && reader->events.list.count > 1 && !reader->has_stacks)
    return error_at(err, reader->file, reader->unnamed_line,
                    "expected an event's name and a colon, as the other samples have");
  return send_record(reader, &(struct perf_record){PERF_END}, MAX(line, 1), err);
}

void perf_text_free(struct perf_text *reader) {
  names_free(&reader->events);
  free(reader->stack.items);
  text_free(&reader->frame);
}
