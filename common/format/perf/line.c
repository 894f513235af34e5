#include "format/perf/line.h"

#include <ctype.h>

enum {
  LONGEST_NAME = 15, /* Of a thread. It may hold anything, even what looks like another field. */
  PATH_COLUMN = 41,  /* In a list of build-ids. */
};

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
  return line_starts_with(word, "PERF_RECORD_");
}

bool perf_starts_with_branch(struct line line) {
  struct line word = word_take(&line);
  return word_has_hex_prefix(word) &&
         (memchr(word.text, '/', word.length) || memchr(word.text, '(', word.length) ||
          (line_starts_with(line, " (") && memmem(line.text, line.length, ")/0x", 4)));
}

static bool starts_path(struct line text) {
  return line_starts_with(text, "/") ||
         (line_starts_with(text, "[") && !isdigit((unsigned char)text.text[1]));
}

bool perf_parse_build_id(struct line line, bool in_list, struct perf_record *record) {
  struct line path = line, id = word_take(&path);
  if (starts_path(id)) { /* A file without one. */
    path = line;
    id.length = 0;
  }
  path = line_trim(path);
  *record =
      (struct perf_record){id.length ? PERF_BUILD_ID : PERF_OTHER, .path = path, .build_id = id};
  if (path.length == 0 || (id.length > 0 && !word_is_hex(id)))
    return false;
  if (in_list || (id.length > LONGEST_NAME && !isdigit((unsigned char)*path.text)))
    return true;
  /* Only the rest of the line tells a short id from the name of a thread. */
  return starts_path(path) && (path.text - line.text == PATH_COLUMN ||
                               (id.length > 0 && !memchr(path.text, ':', path.length)));
}

/* Takes everything up to the time, or stops before a record's name. False if there is neither. */
static bool take_timed_start(struct line line, struct perf_head *head) {
  bool has_id = false, found = false;
  uint32_t id = 0;
  for (struct line rest = line, word; (word = word_take(&rest)).length;) {
    bool may_be_name = rest.text - line.text <= LONGEST_NAME;
    if (!may_be_name && word_has_hex_prefix(word))
      break;
    bool record = is_record(word);
    if (record || (has_id && parse_time(word, &head->time))) {
      head->id = id;
      head->rest = record ? (struct line){word.text, word.length + rest.length} : rest;
      found = true;
      if (!may_be_name)
        break;
    }
    has_id |= (isdigit((unsigned char)*word.text) || *word.text == '-') && parse_owner(word, &id);
  }
  return found;
}

static bool is_event(struct line word) {
  return word_ends_with(word, ':') && !isdigit((unsigned char)*word.text) && !is_record(word);
}

/* Without a time, the id is the last number before the event, unless that is the period. A name may
 * end in a number too; then only the width that perf gives to an id tells them apart. */
static bool take_start_before_event(struct line line, struct perf_head *head) {
  unsigned numbers = 0, words = 0;
  const char *last_end = line.text;
  for (struct line rest = line, word; (word = word_take(&rest)).length; last_end = rest.text) {
    uint32_t id;
    uint64_t period;
    ptrdiff_t width = rest.text - last_end - 1;
    bool follows_id = numbers > 0 && (words == 1 || (width != 5 && width != 7));
    words++;
    if (numbers > 0 && is_event(word)) {
      head->rest = (struct line){word.text, word.length + rest.length};
      return true;
    }
    if (follows_id && width >= 10 && word_decimal(word, &period))
      continue;
    struct line after = rest;
    if (follows_id && word_decimal(word, &period) && is_event(word_take(&after)))
      continue;
    if (parse_owner(word, &id)) {
      head->id = id;
      numbers++;
    } else if (*word.text != '[' && strspn(word.text, "KUHGg") < word.length) {
      if (rest.text - line.text > LONGEST_NAME)
        return false;
      numbers = 0;
    }
  }
  return false;
}

static bool take_bare_start(struct line line, struct perf_head *head) {
  head->rest = line;
  if (!parse_owner(word_take(&head->rest), &head->id))
    return false;
  struct line rest = head->rest, cpu = word_take(&rest);
  if (word_ends_with(cpu, ']') && *cpu.text == '[')
    head->rest = rest;
  return true;
}

bool perf_parse_head(struct line line, struct perf_head *head) {
  *head = (struct perf_head){.time = PERF_UNKNOWN, .event = {line.text}};
  if (!take_timed_start(line, head) && !take_start_before_event(line, head) &&
      !take_bare_start(line, head))
    return false;
  struct line rest = head->rest, word = word_take(&rest);
  uint64_t period;
  if ((head->is_record = is_record(word)))
    return true;
  if (word_decimal(word, &period))
    word = word_take(&rest);
  if (word_ends_with(word, ':')) {
    head->event = word;
    head->rest = rest;
  }
  return true;
}

bool perf_has_content(struct line line) {
  struct line text = line_trim(line), rest = text;
  if (text.length == 0 || *text.text != '#')
    return text.length > 0;
  /* It is no comment if a thread's name, and then an id, stand where perf puts them. */
  size_t indent = (size_t)(text.text - line.text), end = indent ? LONGEST_NAME + 1 : 0;
  struct perf_head head;
  if (!perf_parse_head(text, &head) || (!head.is_record && head.event.length == 0))
    return false;
  if (indent > 0 && indent < end && end < line.length && line.text[end - 1] != ' ' &&
      line.text[end] == ' ')
    return true;
  uint32_t id = ~head.id;
  struct line word = word_take(&rest);
  for (bool named = word.length > 1; rest.text - text.text <= LONGEST_NAME; named = true) {
    if (!(word = word_take(&rest)).length)
      break;
    if (parse_owner(word, &id) && id == head.id)
      return named && word.text < head.rest.text;
  }
  return false;
}

/* A symbol may be called "add" or "face". */
static bool parse_address(struct line word, uint64_t *address) {
  return word_hex(word, address) &&
         (word.length >= 8 || strcspn(word.text, "0123456789") < word.length);
}

/* Removes a final "+0xOFFSET" from `text`. */
static void cut_offset(struct line *text, uint64_t *offset) {
  const char *plus = memrchr(text->text, '+', text->length);
  if (!plus)
    return;
  struct line number = line_after(*text, (size_t)(plus + 1 - text->text));
  if (word_has_hex_prefix(number) && word_hex(number, offset))
    text->length -= number.length + 1;
}

/* "[SYMBOL[+0xOFFSET]] [(FILE[+0xOFFSET])]". Both may hold blanks and parentheses. Returns the text
 * after the file. */
static struct line parse_location(struct line text, struct perf_location *location) {
  const char *end = text.text + text.length, *open = text.text, *close = end;
  while ((open = memchr(open, '(', (size_t)(end - open))) && open[1] != '/' && open[1] != '[')
    open++;
  *location = (struct perf_location){text, {end}, PERF_UNKNOWN};
  if (open) {
    int depth = 1;
    for (close = open + 1; close < end && (depth += (*close == '(') - (*close == ')')) > 0;)
      close++;
    uint64_t file_offset;
    location->file = (struct line){open + 1, (size_t)(close - open - 1)};
    cut_offset(&location->file, &file_offset);
    location->symbol.length = (size_t)(open - text.text);
  } else if ((location->inlined = line_ends_with(text, "(inlined)"))) {
    location->symbol.length -= strlen("(inlined)");
  }
  location->symbol = line_trim(location->symbol);
  cut_offset(&location->symbol, &location->offset);
  return line_after(text, (size_t)(MIN(close + 1, end) - text.text));
}

static bool has_text(struct line line, const char *text) {
  return memmem(line.text, line.length, text, strlen(text)) != NULL;
}

static bool parse_sample_location(struct line text, struct perf_sample *sample, struct error *err) {
  struct line rest = text, first = word_take(&rest);
  uint64_t address;
  if (*text.text == '|' || (sample->has_data && rest.length > 0 && parse_address(first, &address)))
    return error_set(err, "the layout has a data source or a weight, which hides the address; run "
                          "perf script with -F pid,event,addr,ip");
  if (has_text(text, "/-/-/"))
    return error_set(err, "the branch stack has no addresses; run perf script with -F pid,brstack");
  if (!sample->has_ip)
    return error_set(err, "expected an address, found '%.*s'", QUOTED(text));
  rest = parse_location(text, &sample->location);
  /* The data address of a page fault has a location of its own, before that of the code. */
  if (!sample->has_data && word_hex(word_take(&rest), &address) && has_text(rest, " (")) {
    sample->has_data = true;
    sample->data = sample->ip;
    sample->ip = address;
    parse_location(rest, &sample->location);
  }
  return word_ends_with(text, ')') || has_text(text, "+0x") ||
         error_set(err, "expected an address, a branch or 'SYMBOL (FILE)', found '%.*s'",
                   QUOTED(text));
}

bool perf_parse_sample(struct line rest, struct perf_sample *sample, struct line *stack,
                       struct error *err) {
  for (uint64_t address; !sample->has_data && !perf_starts_with_branch(rest);) {
    struct line after = rest;
    if (!(sample->has_ip ? parse_address : word_hex)(word_take(&after), &address))
      break;
    sample->has_data = sample->has_ip;
    sample->has_ip = true;
    sample->data = sample->ip;
    sample->ip = address;
    rest = after;
  }
  for (*stack = rest; stack->length > 0 && !perf_starts_with_branch(*stack);)
    word_take(stack);
  struct line location = line_trim((struct line){rest.text, rest.length - stack->length});
  *stack = line_trim(*stack);
  return location.length == 0 || parse_sample_location(location, sample, err);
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
  struct line ids, start, length, origin, skipped;
  if (!take_until(&rest, ':', &ids) || !take_until(&rest, '[', &skipped) ||
      !take_until(&rest, '(', &start) || !take_until(&rest, ')', &length) ||
      !take_until(&rest, '@', &skipped) || !take_until(&rest, ']', &origin) ||
      !take_until(&rest, ':', &skipped))
    return false;
  struct line offset = word_take(&origin), protection = word_take(&rest);
  if (take_until(&origin, '<', &skipped) && !take_until(&origin, '>', &record->build_id))
    return false;
  record->executable = memchr(protection.text, 'x', protection.length) != NULL;
  record->path = line_trim(rest);
  return parse_id_pair(ids, '/', &record->process, &record->thread) &&
         word_hex(start, &record->start) && word_hex(length, &record->length) &&
         word_hex(offset, &record->offset) && protection.length > 0;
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
  struct line whole = line_trim(rest), name = word_take(&rest);
  const char *wanted = NULL;
  if (word_is(name, "PERF_RECORD_MMAP2") || word_is(name, "PERF_RECORD_MMAP")) {
    record->kind = PERF_MAPPING;
    if (!parse_mapping(rest, record))
      wanted = "PID/TID: [START(LENGTH) @ OFFSET ...]: PROTECTION PATH";
  } else if (line_starts_with(name, "PERF_RECORD_FORK")) {
    record->kind = PERF_FORK;
    if (!parse_fork(whole, record))
      wanted = "(PID:TID):(PID:TID)";
  } else if (line_starts_with(name, "PERF_RECORD_COMM")) {
    record->kind = word_ends_with(name, ':') ? PERF_THREAD : PERF_EXEC;
    if (!parse_name(rest, record))
      wanted = "NAME:PID/TID";
  } else if (word_is(name, "PERF_RECORD_LOST")) {
    record->kind = PERF_LOST;
    if (!word_is(word_take(&rest), "lost") || !word_decimal(word_take(&rest), &record->count))
      wanted = "lost COUNT";
  }
  return !wanted || error_set(err, "expected '%s' in '%.*s'", wanted, QUOTED(whole));
}

bool perf_continues_sample(struct line line) {
  enum { ADDRESS_END = 17 }; /* A tab and a column of 16. */
  struct line rest = line, word = word_take(&rest);
  if (*line.text != '\t' || !word_is_hex(word))
    return perf_starts_with_branch(line) && !has_text(line, ": ");
  return rest.text == line.text + ADDRESS_END ||
         (word_ends_with(line_trim(rest), ')') && !has_text(rest, ": "));
}

bool perf_parse_frame(struct line line, uint64_t *address, struct perf_location *location) {
  bool ok = word_hex(word_take(&line), address);
  parse_location(line, location);
  return ok;
}
