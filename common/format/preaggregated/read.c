#include "format/preaggregated/preaggregated.h"

#include "io/words.h"

#include <ctype.h>

enum { MOST_EVENTS = 256 };

struct reader {
  struct trace_sum total, file;
  struct text prefixes; /* Of the current record, as trace_sum_objects() takes them. */
  struct lint_log *log;
  uint64_t line, first_sample, first_branch;
};

/* TRACE_KIND_COUNT if `word` names no kind of trace. */
static enum trace_kind kind_of(struct line word) {
  enum trace_kind kind = 0;
  while (kind < TRACE_KIND_COUNT && (word.length != 1 || *word.text != trace_kinds[kind].letter))
    kind++;
  return kind;
}

bool preaggregated_detect(struct line line) {
  struct line first = word_take(&line);
  return kind_of(first) != TRACE_KIND_COUNT || word_is(first, "E");
}

static void note(const struct reader *reader, enum quirk quirk) {
  lint_log_quirk(reader->log, quirk, reader->line);
}

/* A build-id is the same in either case; any other name, such as "X", stays as it is. */
static void add_prefix(struct text *prefixes, struct line prefix) {
  bool hex = word_is_hex(prefix);
  for (size_t i = 0; i < prefix.length; i++)
    text_add_char(prefixes, (char)(hex ? tolower(prefix.text[i]) : prefix.text[i]));
}

/* "[OBJECT:]HEX", or one of trunk's -1, -2 and -3. */
static bool parse_address(struct reader *reader, struct line word, uint64_t *address) {
  if (!word_has_hex_prefix(word) && word_hex(word, address))
    return true;
  struct line prefix;
  if (line_split(word, ':', &prefix, &word)) {
    if (prefix.length == 0)
      return false;
    note(reader, QUIRK_OBJECT_PREFIX);
    add_prefix(&reader->prefixes, prefix);
  }
  if (word_is(word, "-1") || word_is(word, "-2") || word_is(word, "-3")) {
    note(reader, QUIRK_TRUNK_SPELLING);
    *address = -(uint64_t)(word.text[1] - '0');
    return true;
  }
  if (word_has_hex_prefix(word))
    note(reader, QUIRK_HEX_PREFIX);
  return word_hex(word, address);
}

static bool unexpected(const char *wanted, struct line found, struct error *err) {
  if (found.length == 0)
    return error_set(err, "expected %s, found the end of the line", wanted);
  return error_set(err, "expected %s, found '%.*s'", wanted, QUOTED(found));
}

static bool parse_addresses(struct reader *reader, struct line *rest, struct trace_key *key,
                            struct error *err) {
  reader->prefixes.length = 0;
  for (unsigned i = 0; i < TRACE_ADDRESSES; i++) {
    if (i < trace_kinds[key->kind].address_count) {
      struct line word = word_take(rest);
      if (!parse_address(reader, word, &key->addresses[i]))
        return unexpected("an address in hex", word, err);
    }
    text_add_char(&reader->prefixes, '\0');
  }
  if (reader->prefixes.length > TRACE_ADDRESSES)
    key->objects =
        trace_sum_objects(&reader->file, reader->prefixes.bytes, reader->prefixes.length);
  return true;
}

static bool parse_count(struct line *rest, const char *wanted, uint64_t *count, struct error *err) {
  struct line word = word_take(rest);
  if (word_decimal(word, count) && *count <= COUNT_MAX)
    return true;
  if (word.length > 0 && strspn(word.text, "0123456789") >= word.length)
    return error_set(err, "the count %.*s is above 2^63-1, the most that BOLT reads", QUOTED(word));
  if (word.length > 1 && word.text[0] == '-' && isdigit((unsigned char)word.text[1]))
    return error_set(err, "the count %.*s is negative", QUOTED(word));
  return unexpected(wanted, word, err);
}

static bool parse_end(struct line rest, struct error *err) {
  return rest.length == 0 || unexpected("the end of the line", word_take(&rest), err);
}

static bool parse_trace(struct reader *reader, enum trace_kind kind, struct line rest,
                        struct error *err) {
  struct trace_key key = {.kind = kind};
  uint64_t count = 0, mispredictions = 0;
  if (!parse_addresses(reader, &rest, &key, err) || !parse_count(&rest, "a count", &count, err))
    return false;
  bool stated = rest.length > 0 &&
                (kind == TRACE_BRANCH || trace_kinds[kind].address_count == TRACE_ADDRESSES);
  if (stated && !parse_count(&rest, "a count of mispredictions", &mispredictions, err))
    return false;
  if (!parse_end(rest, err))
    return false;
  if (stated != (kind == TRACE_BRANCH))
    note(reader, QUIRK_TRUNK_SPELLING);
  if (!trace_kinds[kind].in_every_release)
    note(reader, QUIRK_NEWER_RECORD);
  uint64_t *first = kind == TRACE_SAMPLE ? &reader->first_sample : &reader->first_branch;
  if (!*first)
    *first = reader->line;
  trace_sum_add(&reader->file, &key, count, mispredictions);
  return true;
}

static bool parse_event(const struct reader *reader, struct line rest, string_list *events,
                        struct error *err) {
  struct line name = word_take(&rest);
  if (name.length == 0)
    return unexpected("the name of an event", name, err);
  if (!parse_end(rest, err))
    return false;
  if (events->count >= MOST_EVENTS)
    return error_set(err, "the file reaches the limit of %d events", MOST_EVENTS);
  note(reader, QUIRK_NEWER_RECORD);
  strings_insert(events, name.text, name.length);
  return true;
}

static bool parse_line(struct reader *reader, struct line line, struct header *header,
                       struct error *err) {
  if (memchr(line.text, '\0', line.length))
    return error_set(err, "the line holds a NUL byte, so the file is damaged");
  struct line word = word_take(&line);
  enum trace_kind kind = kind_of(word);
  if (kind != TRACE_KIND_COUNT)
    return parse_trace(reader, kind, line, err);
  if (word_is(word, "E"))
    return parse_event(reader, line, &header->events, err);
  return unexpected("a pre-aggregated record (B, F, f, r, T, R, S or E)", word, err);
}

/* BOLT takes any number of spaces before and between the fields, and one after them. */
static void note_spacing(const struct reader *reader, const struct input *in, struct line trimmed) {
  struct line whole = input_untrimmed(in, trimmed);
  if (memchr(whole.text, '\t', whole.length))
    note(reader, QUIRK_TAB);
  else if (whole.text + whole.length > trimmed.text + trimmed.length + 1)
    note(reader, QUIRK_TRAILING_BLANKS);
}

static bool read_lines(struct reader *reader, struct input *in, struct header *header,
                       struct error *err) {
  for (;;) {
    struct line line;
    uint64_t expected = in->line + 1;
    if (!input_next_content(in, &line, err))
      return false;
    if (in->line + !line.text > expected)
      lint_log_quirk(reader->log, QUIRK_SKIPPED_LINE, expected);
    if (!line.text)
      return true;
    reader->line = in->line;
    note_spacing(reader, in, line);
    struct error fault;
    if (!parse_line(reader, line, header, &fault) &&
        !lint_log_fault(reader->log, in->line, err, "%s", fault.message))
      return false;
  }
}

static bool read_file(void *context, struct input *in, struct header *header, struct lint_log *log,
                      struct error *err) {
  struct reader *reader = context;
  trace_sum_free(&reader->file);
  reader->log = log;
  reader->first_sample = reader->first_branch = 0;
  if (!read_lines(reader, in, header, err))
    return false;
  if (reader->first_sample && reader->first_branch)
    lint_log_quirk(log, QUIRK_SAMPLES_AND_BRANCHES,
                   MAX(reader->first_sample, reader->first_branch));
  if (reader->file.slots.count > 0)
    header->format = FORMAT_PREAGGREGATED;
  header->samples = reader->first_sample && !reader->first_branch;
  header->source = header->events_source = in->name;
  return true;
}

static void *create(void *first, const struct reader_options *options) {
  (void)first, (void)options;
  return allocate(1, sizeof(struct reader));
}

static void destroy(void *context) {
  struct reader *reader = context;
  trace_sum_free(&reader->total);
  trace_sum_free(&reader->file);
  text_free(&reader->prefixes);
  free(reader);
}

static void view(void *reader, struct file_view *file) {
  file->traces = &((struct reader *)reader)->file;
}

static bool commit(void *context, struct weight weight, struct error *err) {
  (void)err;
  struct reader *reader = context;
  trace_sum_move(&reader->total, &reader->file, weight);
  return true;
}

static void join(void *first, void *other) {
  trace_sum_move(&((struct reader *)first)->total, &((struct reader *)other)->total, WEIGHT_ONE);
}

static void finish(void *first, struct profile *profile, bool *saturated, string_list *warnings) {
  (void)warnings;
  trace_sum_finish(&((struct reader *)first)->total, profile, saturated);
}

const struct reader_type preaggregated_reader = {create, destroy,      read_file,       view,
                                                 commit, .join = join, .finish = finish};
