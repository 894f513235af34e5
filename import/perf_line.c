#include "import/perf_line.h"

#include <ctype.h>

/* No thread's name is this long, so a hex word of this length starts a build-id line. */
enum { SHORTEST_BUILD_ID = 16 };

static bool parse_id(struct line word, uint32_t *id) {
  uint64_t value = UINT32_MAX;
  if (!word_is(word, "-1") && (!word_decimal(word, &value) || value > UINT32_MAX))
    return false;
  *id = (uint32_t)value;
  return true;
}

static bool parse_id_pair(struct line word, char separator, uint32_t *first, uint32_t *second) {
  struct line before, after;
  return line_split(word, separator, &before, &after) && parse_id(after, second) &&
         parse_id(before, first);
}

static bool parse_owner(struct line word, uint32_t *id) {
  uint32_t thread;
  return parse_id(word, id) || parse_id_pair(word, '/', id, &thread);
}

/* "SECONDS.FRACTION:" */
static bool parse_time(struct line word, uint64_t *time) {
  struct line whole, fraction;
  uint64_t seconds, nanoseconds;
  if (!word_ends_with(word, ':') || !isdigit((unsigned char)*word.text) ||
      !line_split((struct line){word.text, word.length - 1}, '.', &whole, &fraction) ||
      !word_decimal(whole, &seconds) || !word_decimal(fraction, &nanoseconds))
    return false;
  for (size_t digits = fraction.length; digits < 9; digits++)
    nanoseconds *= 10;
  *time = seconds * 1000000000 + nanoseconds;
  return true;
}

static bool is_record(struct line word) {
  return *word.text == 'P' && line_starts_with(word, "PERF_RECORD_");
}

static bool is_branch(struct line word) {
  return word_has_hex_prefix(word) && memchr(word.text, '/', word.length);
}

static bool is_build_id_line(struct line first, struct line second) {
  return first.length >= SHORTEST_BUILD_ID && word_is_hex(first) && second.length > 0 &&
         !isdigit((unsigned char)*second.text);
}

/* Takes everything up to the time, or stops before a record's name. False if there is neither. */
static bool take_timed_start(struct perf_head *head) {
  bool has_id = false;
  for (struct line rest = head->rest, word; (word = word_take(&rest)).length && !is_branch(word);) {
    if (is_record(word)) {
      head->rest = (struct line){word.text, word.length + rest.length};
      return true;
    }
    if (has_id && parse_time(word, &head->time)) {
      head->rest = rest;
      return true;
    }
    has_id |=
        (isdigit((unsigned char)*word.text) || *word.text == '-') && parse_owner(word, &head->id);
  }
  return false;
}

static bool take_untimed_start(struct perf_head *head) {
  if (!parse_owner(word_take(&head->rest), &head->id))
    return false;
  struct line rest = head->rest, cpu = word_take(&rest);
  if (word_ends_with(cpu, ']') && *cpu.text == '[')
    head->rest = rest;
  return true;
}

static bool is_event(struct line word) {
  return word_ends_with(word, ':') && !isdigit((unsigned char)*word.text) && !is_record(word);
}

/* After the start come a record, or a sample's period and event, which are optional. */
static void take_event(struct perf_head *head) {
  struct line rest = head->rest, word = word_take(&rest);
  uint64_t period;
  if (word.length > 0 && is_record(word)) {
    head->kind = PERF_RECORD;
    return;
  }
  if (word_decimal(word, &period))
    word = word_take(&rest);
  if (word_ends_with(word, ':')) {
    head->event = word;
    head->rest = rest;
  }
}

bool perf_parse_head(struct line line, struct perf_head *head, struct error *err) {
  *head = (struct perf_head){PERF_SAMPLE, 0, PERF_NO_TIME, {line.text}, line};
  struct line rest = line, first = word_take(&rest), after_first = rest, second = word_take(&rest);
  /* The two layouts that BOLT asks for need no search. */
  if (is_branch(second) && parse_owner(first, &head->id)) {
    head->rest = after_first;
  } else if (is_event(second) && parse_owner(first, &head->id)) {
    head->event = second;
    head->rest = rest;
  } else if (is_build_id_line(first, second)) {
    head->kind = PERF_BUILD_ID;
  } else if (take_timed_start(head) || take_untimed_start(head)) {
    take_event(head);
  } else {
    return error_set(err,
                     "expected a line of perf script, with a process id first or before a time, "
                     "found '%.*s'",
                     QUOTED(line));
  }
  return true;
}

/* A symbol may be called "add" or "face". */
static bool parse_address(struct line word, uint64_t *address) {
  return word_hex(word, address) &&
         (word.length >= 8 || strcspn(word.text, "0123456789") < word.length);
}

/* What the closing "(/PATH)" or "([KIND])" of `text` holds, or nothing. */
static struct line file_of(struct line text) {
  const char *open = text.text + (word_ends_with(text, ')') ? text.length : 0);
  while ((open = memrchr(text.text, '(', (size_t)(open - text.text))))
    if (open[1] == '/' || open[1] == '[')
      return (struct line){open + 1, (size_t)(text.text + text.length - open) - 2};
  return (struct line){text.text};
}

/* "SYMBOL+0xOFFSET", "(FILE)" or both. The symbol may hold spaces and parentheses. */
static bool parse_location(struct line text, struct perf_sample *sample, struct error *err) {
  if (*text.text == '|')
    return error_set(err, "the layout has a data source, which hides the address; run perf script "
                          "with -F pid,event,addr,ip");
  if (!word_ends_with(text, ')'))
    return memmem(text.text, text.length, "+0x", 3) ||
           error_set(err, "expected an address, a branch or 'SYMBOL (FILE)', found '%.*s'",
                     QUOTED(text));
  if (sample->address_count == 0)
    return error_set(err, "expected an address, found '%.*s'", QUOTED(text));
  sample->file = file_of(text);
  return true;
}

bool perf_parse_sample(struct line rest, struct perf_sample *sample, struct error *err) {
  *sample = (struct perf_sample){0};
  struct line word = word_take(&rest);
  for (uint64_t address; sample->address_count < 2; word = word_take(&rest)) {
    if (!(sample->address_count ? parse_address : word_hex)(word, &address))
      break;
    sample->data = sample->ip;
    sample->ip = address;
    sample->address_count++;
  }
  struct line location = {word.text};
  for (; word.length > 0 && !is_branch(word); word = word_take(&rest))
    location.length = (size_t)(rest.text - location.text);
  sample->stack = (struct line){word.text, word.length + rest.length};
  return location.length == 0 || parse_location(location, sample, err);
}

/* Removes from `rest` the text up to `end`, and that too. */
static bool take_until(struct line *rest, char end, struct line *taken) {
  bool found = line_split(*rest, end, taken, rest);
  if (found)
    *taken = line_trim(*taken);
  return found;
}

/* "PID/TID: [START(LENGTH) @ OFFSET DEVICE INODE GENERATION]: PROTECTION PATH", where "<BUILD-ID>"
 * or nothing may stand for the three fields after the offset. */
static bool parse_mapping(struct line rest, struct perf_record *record) {
  struct perf_mapping *mapping = &record->mapping;
  struct line ids, start, length, origin, skipped;
  if (!take_until(&rest, ':', &ids) || !take_until(&rest, '[', &skipped) ||
      !take_until(&rest, '(', &start) || !take_until(&rest, ')', &length) ||
      !take_until(&rest, '@', &skipped) || !take_until(&rest, ']', &origin) ||
      !take_until(&rest, ':', &skipped))
    return false;
  struct line offset = word_take(&origin), protection = word_take(&rest);
  if (take_until(&origin, '<', &skipped) && !take_until(&origin, '>', &mapping->build_id))
    return false;
  mapping->executable = memchr(protection.text, 'x', protection.length) != NULL;
  mapping->path = line_trim(rest);
  return parse_id_pair(ids, '/', &record->process, &record->thread) &&
         word_hex(start, &mapping->start) && word_hex(length, &mapping->length) &&
         word_hex(offset, &mapping->offset) && protection.length > 0;
}

/* "(PID:TID):(PARENT_PID:PARENT_TID)" */
static bool parse_fork(struct line rest, struct perf_record *record) {
  struct line child, parent, skipped;
  uint32_t parent_thread;
  return take_until(&rest, '(', &skipped) && take_until(&rest, ')', &child) &&
         take_until(&rest, '(', &skipped) && take_until(&rest, ')', &parent) &&
         parse_id_pair(child, ':', &record->process, &record->thread) &&
         parse_id_pair(parent, ':', &record->parent, &parent_thread);
}

/* "NAME:PID/TID" */
static bool parse_name(struct line rest, struct perf_record *record) {
  const char *colon = memrchr(rest.text, ':', rest.length);
  return colon && parse_id_pair(line_after(rest, (size_t)(colon + 1 - rest.text)), '/',
                                &record->process, &record->thread);
}

bool perf_parse_record(struct line rest, struct perf_record *record, struct error *err) {
  *record = (struct perf_record){RECORD_OTHER};
  struct line whole = line_trim(rest), name = word_take(&rest);
  const char *wanted = NULL;
  if (word_is(name, "PERF_RECORD_MMAP2") || word_is(name, "PERF_RECORD_MMAP")) {
    record->kind = RECORD_MAPPING;
    if (!parse_mapping(rest, record))
      wanted = "PID/TID: [START(LENGTH) @ OFFSET ...]: PROTECTION PATH";
  } else if (line_starts_with(name, "PERF_RECORD_FORK")) {
    record->kind = RECORD_FORK;
    if (!parse_fork(whole, record))
      wanted = "(PID:TID):(PID:TID)";
  } else if (line_starts_with(name, "PERF_RECORD_COMM")) {
    record->kind = word_ends_with(name, ':') ? RECORD_THREAD_NAME : RECORD_EXEC;
    if (!parse_name(rest, record))
      wanted = "NAME:PID/TID";
  }
  return !wanted || error_set(err, "expected '%s' in '%.*s'", wanted, QUOTED(whole));
}

bool perf_starts_with_branch(struct line line) {
  return is_branch(word_take(&line));
}

bool perf_continues_sample(struct line line) {
  enum { ADDRESS_END = 17 }; /* A tab and a column of 16. */
  struct line rest = line, word = word_take(&rest);
  if (*line.text != '\t' || !word_is_hex(word))
    return is_branch(word);
  return rest.text == line.text + ADDRESS_END ||
         (word_ends_with(line_trim(rest), ')') && !memmem(rest.text, rest.length, ": ", 2));
}

bool perf_parse_frame(struct line line, struct perf_frame *frame, struct error *err) {
  struct line address = word_take(&line);
  *frame = (struct perf_frame){.symbol_offset = UINT64_MAX, .file = file_of(line)};
  const char *plus = memmem(line.text, line.length, "+0x", 3);
  if (plus) {
    struct line rest = line_after(line, (size_t)(plus + 1 - line.text));
    word_hex(word_take(&rest), &frame->symbol_offset);
  }
  return word_hex(address, &frame->address) ||
         error_set(err, "expected an address, found '%.*s'", QUOTED(address));
}

bool perf_is_ordinary_file(struct line path) {
  bool is_symbol_map = line_starts_with(path, "/tmp/perf-") && line_ends_with(path, ".map");
  return line_starts_with(path, "/") && !line_starts_with(path, "//") &&
         !line_starts_with(path, "/anon_hugepage") && !line_starts_with(path, "/memfd:") &&
         !word_ends_with(path, ')') && !is_symbol_map;
}

bool perf_is_memory_event(struct line event) {
  return memmem(event.text, event.length, "mem-loads", strlen("mem-loads")) != NULL;
}
