#include "format/dump/dump.h"

#include "format/dump/passes.h"
#include "format/dump/profile.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_LINES_BETWEEN_TITLES = 4 << 20 };

static const char title_words[] = "Binary Function \"", end_words[] = "End of Function \"";

struct log_reader {
  const char *wanted_pass; /* Or NULL. */
  const char *file;
  struct dump_passes passes;
  uint32_t chosen_pass;
  unsigned chosen_rank; /* 0 until a pass is chosen. */
  uint64_t title_line;  /* Of the latest dump. */
  bool has_messages, ends_with_dump;

  struct dump_profile dumps;
  struct dump_lines lines;
  struct text name, joined;
};

/* Spares a fleet's files the search for a log's lines. */
static bool starts_profile(struct line line) {
  bool is_record =
      line.length > 2 && line.text[1] == ' ' && isdigit((unsigned char)line.text[line.length - 1]);
  return is_record || word_is(line, "---") || consume_words(&line, "no_lbr") ||
         consume_words(&line, "boltedcollection");
}

bool dump_detect(struct input *in, bool *found, struct error *err) {
  *found = false;
  struct line line;
  if (!input_peek_content(in, &line, err))
    return false;
  if (!line.text || starts_profile(line))
    return true;
  for (size_t at = 0; at < DUMP_LONGEST_PREAMBLE && !*found;) {
    if (in->cursor + at == in->limit && !input_fill(in, err))
      return false;
    struct line rest = {in->cursor + at, (size_t)(in->limit - in->cursor) - at};
    if (rest.length == 0)
      break;
    line = consume_until(&rest, "\n");
    at += line.length + 1;
    line = line_trim(line);
    *found = consume_words(&line, "BOLT-INFO:") || consume_words(&line, title_words);
  }
  return true;
}

/* Where one of llvm-bolt's messages starts within `line`, or NULL. */
static const char *find_message(struct line line) {
  const char *end = line.text + line.length;
  for (const char *at = line.text; (at = memchr(at, 'B', (size_t)(end - at))); at++) {
    struct line rest = {at, (size_t)(end - at)};
    if (consume_words(&rest, "BOLT-") &&
        (consume_words(&rest, "INFO:") || consume_words(&rest, "WARNING:") ||
         consume_words(&rest, "ERROR:")))
      return at;
  }
  return NULL;
}

/* The next line that is not a message, trimmed. With 2>&1, an unbuffered warning can land in the
 * middle of a line, whose halves are then joined again. */
static bool next_line(struct log_reader *reader, struct input *in, struct line *line,
                      struct error *err) {
  for (reader->joined.length = 0;;) {
    if (!input_next_line(in, line, err))
      return false;
    if (!line->text)
      return true;
    if (in->line - reader->title_line > MOST_LINES_BETWEEN_TITLES)
      return error_at(err, in->name, in->line, "no dump has started within the limit of %d lines",
                      MOST_LINES_BETWEEN_TITLES);
    const char *message = find_message(*line);
    if (message || reader->joined.length > 0)
      text_add(&reader->joined, line->text,
               message ? (size_t)(message - line->text) : line->length);
    if (!message)
      break;
    if (reader->joined.length > INPUT_LONGEST_LINE)
      return error_at(err, in->name, in->line, "the line is longer than the limit of %d MiB",
                      INPUT_LONGEST_LINE >> 20);
    reader->has_messages = true;
    reader->ends_with_dump = false;
  }
  if (reader->joined.length > 0)
    *line = (struct line){reader->joined.bytes, reader->joined.length};
  *line = line_trim(*line);
  return true;
}

/* Consumes a name and its closing quote, and returns it without "(*N)". */
static struct line consume_name(struct line *rest) {
  const char *quote = memrchr(rest->text, '"', rest->length);
  struct line name = consume_bytes(rest, quote ? (size_t)(quote - rest->text) : 0);
  consume_words(rest, "\" ");
  return (struct line){name.text, function_name_length(name.text, name.length)};
}

static bool is_current_name(const struct log_reader *reader, struct line name) {
  return name.length == reader->name.length &&
         memcmp(name.text, reader->name.bytes, name.length) == 0;
}

/* Reads up to the end of the current function, and keeps its lines if `keep` is set. */
static bool read_body(struct log_reader *reader, struct input *in, bool keep, struct error *err) {
  reader->title_line = in->line;
  dump_lines_clear(&reader->lines);
  for (struct line line; next_line(reader, in, &line, err);) {
    bool at_end = line.text && consume_words(&line, end_words);
    if (at_end && is_current_name(reader, consume_name(&line)))
      return !keep || reader->lines.part >= IN_BODY ||
             error_at(err, in->name, in->line, "the function's header lacks its closing '}'");
    if (at_end || !line.text || consume_words(&line, title_words))
      return error_at(err, in->name, in->line,
                      "the dump of '%.200s' from line %" PRIu64
                      " has no 'End of Function', so the log is cut off or damaged",
                      text_string(&reader->name), reader->title_line);
    if (keep && !dump_lines_add(&reader->lines, line, in->line, err))
      return error_locate(err, in->name, in->line);
  }
  return false;
}

/* True if dumps of this pass are to be kept. A better pass displaces what was kept so far. */
static bool choose_pass(struct log_reader *reader, uint32_t pass) {
  unsigned rank = dump_pass_rank(names_text(&reader->passes.names, pass), reader->wanted_pass);
  if (rank > reader->chosen_rank) {
    dump_profile_free(&reader->dumps);
    reader->chosen_rank = rank;
    reader->chosen_pass = pass;
  }
  return rank > 0 && pass == reader->chosen_pass;
}

/* `title` is what follows the opening quote in: Binary Function "NAME" after PASS { */
static bool read_dump(struct log_reader *reader, struct input *in, struct line title,
                      struct error *err) {
  struct line name = consume_name(&title);
  if (name.length == 0 || memchr(name.text, '\0', name.length) || title.length == 0 ||
      title.text[--title.length] != '{')
    return error_at(err, in->name, in->line, "expected 'Binary Function \"NAME\" after PASS {'");
  reader->name.length = 0;
  text_add(&reader->name, name.text, name.length);
  name.text = text_string(&reader->name);
  uint32_t pass = dump_passes_add(&reader->passes, name, line_trim(title));
  bool keep = choose_pass(reader, pass);
  if (!read_body(reader, in, keep, err))
    return false;
  reader->ends_with_dump = true;
  return !keep || dump_profile_add(&reader->dumps, name, names_text(&reader->passes.names, pass),
                                   &reader->lines, in->name, err);
}

static bool fail_without_pass(const struct log_reader *reader, struct error *err) {
  if (reader->passes.names.list.count == 0)
    return error_at(err, reader->file, 1,
                    "this log of llvm-bolt has no function dumps; run it with --print-cfg");
  struct text list = {0};
  dump_passes_list(&reader->passes, &list);
  error_at(err, reader->file, 0, "the log has no pass '%s'; it has %s", reader->wanted_pass,
           text_string(&list));
  text_free(&list);
  return false;
}

static void forget_log(struct log_reader *reader) {
  dump_passes_free(&reader->passes);
  dump_profile_free(&reader->dumps);
  reader->chosen_rank = 0;
  reader->title_line = 0;
  reader->has_messages = reader->ends_with_dump = false;
}

static bool is_cut_title(const struct input *in, struct line line) {
  return in->lacked_final_newline && in->cursor == in->limit && line.length > 0 &&
         line.length < strlen(title_words) && memcmp(line.text, title_words, line.length) == 0;
}

static bool read_dumps(struct log_reader *reader, struct input *in, struct error *err) {
  for (struct line line; next_line(reader, in, &line, err);) {
    if (!line.text)
      return true;
    if (is_cut_title(in, line))
      return error_at(err, in->name, in->line, "the log is cut off in the title of a dump");
    if (consume_words(&line, end_words))
      return error_at(
          err, in->name, in->line,
          "found the end of a dump without its start, so the log is cut off or damaged");
    if (consume_words(&line, title_words) && !read_dump(reader, in, line, err))
      return false;
  }
  return false;
}

static bool read_log(void *state, struct input *in, struct header *header, struct lint_log *log,
                     struct error *err) {
  (void)log;
  struct log_reader *reader = state;
  forget_log(reader);
  reader->file = in->name;
  /* Every count of a log lies before an "End of Function", so a cut count cannot pass for whole. */
  bool was_optional = in->last_newline_optional;
  in->last_newline_optional = true;
  bool ok = read_dumps(reader, in, err);
  in->last_newline_optional = was_optional;
  if (!ok)
    return false;
  if (reader->chosen_rank == 0)
    return fail_without_pass(reader, err);
  header->format = FORMAT_DUMP;
  header->samples = dump_profile_is_sampled(&reader->dumps);
  return true;
}

static void finish_log(void *state, struct profile *profile, bool *saturated,
                       string_list *warnings) {
  (void)saturated;
  struct log_reader *reader = state;
  const struct names *passes = &reader->passes.names;
  if (!reader->wanted_pass && passes->list.count > 1)
    strings_add_format(warnings,
                       "%s: warning: reading '%s', one of %zu passes; --pass picks another",
                       reader->file, names_text(passes, reader->chosen_pass), passes->list.count);
  if (reader->dumps.builder.functions.count < reader->passes.functions.list.count)
    strings_add_format(warnings, "%s: warning: '%s' printed only %zu of the log's %zu functions",
                       reader->file, names_text(passes, reader->chosen_pass),
                       reader->dumps.builder.functions.count, reader->passes.functions.list.count);
  if (reader->has_messages && reader->ends_with_dump)
    strings_add_format(warnings,
                       "%s: warning: llvm-bolt's closing messages are missing, so the log may be "
                       "cut off between two functions",
                       reader->file);
  dump_profile_finish(&reader->dumps, profile);
}

static void *create_reader(void *first, const struct reader_options *options) {
  (void)first;
  struct log_reader *reader = allocate(1, sizeof *reader);
  reader->wanted_pass = options->pass;
  return reader;
}

static void destroy_reader(void *state) {
  struct log_reader *reader = state;
  forget_log(reader);
  dump_lines_free(&reader->lines);
  text_free(&reader->name);
  text_free(&reader->joined);
  free(reader);
}

const struct reader_type dump_reader = {.create = create_reader,
                                        .destroy = destroy_reader,
                                        .read = read_log,

                                        .finish = finish_log};
