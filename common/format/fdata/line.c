#include "format/fdata/line.h"

#include "base/scan.h"

enum { QUOTED_LENGTH = 60 };

struct cursor {
  struct fdata_parser *parser;
  const char *at;
  uint64_t line;
  struct error *err;
};

static bool ends_field(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\t';
}

#define INLINE static inline __attribute__((always_inline))

INLINE void skip_blanks(struct cursor *cursor) {
  cursor->at += *cursor->at == ' ';
  for (; *cursor->at == ' ' || *cursor->at == '\t'; cursor->at++)
    if (*cursor->at == '\t')
      lint_log_quirk(cursor->parser->log, QUIRK_TAB, cursor->line);
}

static size_t field_length(const char *text) {
  size_t length = 0;
  while (!ends_field(text[length]))
    length++;
  return length;
}

static bool unexpected(const struct cursor *cursor, const char *wanted) {
  size_t length = field_length(cursor->at);
  if (length == 0)
    return error_set(cursor->err, "expected %s, found the end of the line", wanted);
  if (memchr(cursor->at, '\0', length))
    return error_set(cursor->err, "expected %s, found NUL bytes", wanted);
  return error_set(cursor->err, "expected %s, found '%.*s%s'", wanted,
                   (int)MIN(length, QUOTED_LENGTH), cursor->at,
                   length > QUOTED_LENGTH ? "..." : "");
}

static bool refuse_number(const struct cursor *cursor, unsigned base, const char *wanted) {
  uint64_t size;
  if (base == 10 && *cursor->at == '-' &&
      parse_digits(cursor->at + 1, field_length(cursor->at + 1), base, &size) && size <= COUNT_MAX)
    cursor->parser->log->cause = QUIRK_NEGATIVE_COUNT;
  return unexpected(cursor, wanted);
}

INLINE bool parse_number(struct cursor *cursor, unsigned base, const char *wanted,
                         uint64_t *value) {
  skip_blanks(cursor);
  scan_vector bytes = scan_load(cursor->at);
  size_t length = scan_run(base == 16 ? scan_hex_bits(bytes) : scan_digit_bits(bytes));
  if (length > 0 && ends_field(cursor->at[length])) {
    *value = base == 16 ? scan_hex(cursor->at, (unsigned)length)
                        : scan_decimal(cursor->at, (unsigned)length);
  } else {
    length = field_length(cursor->at);
    if (!parse_digits(cursor->at, length, base, value))
      return refuse_number(cursor, base, wanted);
    if (base == 10 && *value > COUNT_MAX)
      return unexpected(cursor, "a count below 2^63, which is all that BOLT reads");
  }
  cursor->at += length;
  return true;
}

/* The byte after the name, or NULL. A backslash protects the byte after it. */
static const char *name_end(const struct cursor *cursor, bool *escaped) {
  for (const char *at = cursor->at;;) {
    uint32_t plain;
    for (; (plain = SCAN_BITS((scan_load(at) > ' ') & (scan_load(at) != '\\'))) == 0xFFFF; at += 16)
      continue;
    at += scan_run(plain);
    if (ends_field(*at))
      return at;
    *escaped |= *at == '\\';
    at += *at == '\\';
    if (*at == '\0' || *at == '\n') {
      error_set(cursor->err, *at ? "the line ends inside a name" : "a name holds NUL bytes");
      return NULL;
    }
    at++;
  }
}

/* A backslash that protects nothing stands for itself, and BOLT finds the name only if it is
 * doubled. */
static void add_spelling(struct text *out, const char *name, const char *end) {
  for (; name < end; name++) {
    if (*name == '\\') {
      text_add_char(out, '\\');
      name += name[1] == '\\' || ends_field(name[1]);
    }
    text_add_char(out, *name);
  }
}

static bool parse_symbol(struct cursor *cursor, uint32_t *symbol) {
  struct fdata_parser *parser = cursor->parser;
  const char *start = cursor->at;
  if (start[0] < '0' || start[0] > '5' || !ends_field(start[1]))
    return unexpected(cursor, "a location's kind, 0 to 5");
  cursor->at++;
  skip_blanks(cursor);
  bool escaped = false;
  const char *name = cursor->at, *end = name_end(cursor, &escaped);
  if (!end || end == name)
    return end && unexpected(cursor, "a name");
  cursor->at = end;
  if (end[-1] == ')' && name + function_name_length(name, (size_t)(end - name)) < end) {
    lint_log_quirk(parser->log, QUIRK_ALIAS_COUNT, cursor->line);
    parser->needs_grammar = true;
  }

  char kind = (char)(start[0] - (start[0] == '2' || start[0] == '5'));
  size_t length = (size_t)(end + 1 - start);
  if (escaped || kind != start[0] || start[1] != ' ' || name != start + 2 || *end != ' ') {
    parser->scratch.length = 0;
    text_add(&parser->scratch, (char[]){kind, ' '}, 2);
    add_spelling(&parser->scratch, name, end);
    text_add_char(&parser->scratch, ' ');
    start = parser->scratch.bytes;
    length = parser->scratch.length;
  }
  *symbol = names_intern(&parser->sum->symbols, start, length);
  return true;
}

INLINE bool take_guess(struct cursor *cursor, uint32_t symbol) {
  if (symbol == INDEX_NONE)
    return false;
  struct name guess = cursor->parser->sum->symbols.list.items[symbol];
  if (!scan_equal(cursor->at, guess.text, guess.length))
    return false;
  cursor->at += guess.length;
  return true;
}

/* `*symbol` comes in as a guess, which saves hashing the name when it is right. */
INLINE bool parse_location(struct cursor *cursor, uint32_t *symbol, uint64_t *offset) {
  skip_blanks(cursor);
  return (take_guess(cursor, *symbol) || parse_symbol(cursor, symbol)) &&
         parse_number(cursor, 16, "a hex offset without 0x", offset);
}

static bool is_memory(const struct cursor *cursor, uint32_t symbol) {
  return symbol_kind_of(&cursor->parser->sum->symbols, symbol) >= SYMBOL_ADDRESS;
}

static bool parse_record(struct cursor *cursor, struct fdata_line *line) {
  struct fdata_parser *parser = cursor->parser;
  struct record_key *key = &line->key;
  if (!parser->log->first_record_line)
    parser->log->first_record_line = cursor->line;
  parser->log->late_record_line = cursor->line;
  if (!parse_location(cursor, &key->from, &key->from_offset))
    return false;
  bool memory = is_memory(cursor, key->from), sample = parser->header->samples && !memory;
  if (sample || key->to == INDEX_NONE)
    key->to = key->from;
  key->to_offset = line->mispredictions = 0;
  if (!sample && !parse_location(cursor, &key->to, &key->to_offset))
    return false;
  if (is_memory(cursor, key->to) != memory)
    return error_set(cursor->err, "one location is of code (kinds 0 to 2) and the other of memory "
                                  "(kinds 3 to 5)");
  if (!memory && !sample &&
      !parse_number(cursor, 10, "a count of mispredictions", &line->mispredictions))
    return false;
  if (!parse_number(cursor, 10, "a count", &line->count))
    return false;
  skip_blanks(cursor);
  if (*cursor->at != '\n' && *cursor->at != '#')
    return unexpected(cursor, sample ? "the end of a sample, as the header says no_lbr"
                                     : "the end of the record");
  if (!memory && parser->has_memory_records)
    lint_log_quirk(parser->log, QUIRK_BRANCH_AFTER_MEMORY, cursor->line);
  if (line->mispredictions > line->count)
    lint_log_quirk(parser->log, QUIRK_MORE_MISPREDICTIONS, cursor->line);
  parser->has_records = true;
  parser->has_memory_records |= memory;
  parser->needs_grammar |= memory;
  line->kind = memory ? FDATA_MEMORY : FDATA_CODE;
  return true;
}

/* BOLT splits the line at single spaces. To it a tab or a comment is part of some event's name. */
static bool parse_events(struct cursor *cursor) {
  const char *end = rawmemchr(cursor->at, '\n');
  if (memmem(cursor->at, (size_t)(end - cursor->at), "  ", 2))
    lint_log_quirk(cursor->parser->log, QUIRK_HEADER_SPACING, cursor->line);
  struct header *header = cursor->parser->header;
  struct header stated = *header;
  stated.events = (string_list){0};
  stated.samples = true;
  bool ok = true;
  while (ok && (cursor->at += strspn(cursor->at, " \t")) < end && *cursor->at != '#') {
    size_t length = field_length(cursor->at);
    ok = !memchr(cursor->at, '\0', length) || unexpected(cursor, "an event");
    if (ok)
      strings_insert(&stated.events, cursor->at, length);
    cursor->at += length;
  }
  cursor->at = end;
  header->samples = true;
  if (ok && (ok = header_agrees(header, &stated, cursor->err)))
    header_add(header, &stated);
  strings_free(&stated.events);
  return ok;
}

static bool take_word(struct cursor *cursor, const char *word) {
  bool found = strncmp(cursor->at, word, strlen(word)) == 0;
  cursor->at += found ? strlen(word) : 0;
  return found;
}

/* A header may come again, as in files that were concatenated, but not come late. */
static bool parse_header(struct cursor *cursor) {
  struct fdata_parser *parser = cursor->parser;
  struct header *header = parser->header;
  bool samples = take_word(cursor, "no_lbr");
  if (!samples && !take_word(cursor, "boltedcollection"))
    return !parser->has_records && take_word(cursor, "symbols\n")
               ? error_set(cursor->err, "this is a list of symbols, which has no counts")
               : unexpected(cursor, "a record of a BOLT profile");
  if (samples ? header->samples : header->bolted)
    lint_log_quirk(parser->log, QUIRK_REPEATED_HEADER, cursor->line);
  else if (parser->has_records)
    return error_set(cursor->err, "the header '%s' comes after records that lack it",
                     samples ? "no_lbr" : "boltedcollection");
  else if (samples && header->bolted)
    lint_log_quirk(parser->log, QUIRK_HEADER_ORDER, cursor->line);
  if (samples)
    return parse_events(cursor);
  header->bolted = true;
  if (*cursor->at == ' ')
    lint_log_quirk(parser->log, QUIRK_HEADER_SPACING, cursor->line);
  skip_blanks(cursor);
  return *cursor->at == '\n' || *cursor->at == '#' || unexpected(cursor, "the end of the header");
}

const char *fdata_parse_line(struct fdata_parser *parser, const char *text, struct fdata_line *line,
                             struct error *err) {
  struct cursor cursor = {parser, text, line->number, err};
  line->kind = FDATA_NOTHING;
  if (*text <= ' ')
    cursor.at += strspn(text, " \t");
  if (*cursor.at == '\n' || *cursor.at == '#') {
    lint_log_quirk(parser->log, QUIRK_SKIPPED_LINE, line->number);
  } else {
    if (cursor.at > text)
      lint_log_quirk(parser->log, QUIRK_LEADING_BLANK, line->number);
    line->kind = FDATA_HEADER;
    if (!(*cursor.at >= '0' && *cursor.at <= '9' ? parse_record(&cursor, line)
                                                 : parse_header(&cursor))) {
      if (parser->has_records && (*text < '0' || *text > '5'))
        parser->log->cause = QUIRK_STRAY_LINE;
      return NULL;
    }
    if (*cursor.at == '#')
      lint_log_quirk(parser->log, QUIRK_TRAILING_COMMENT, line->number);
  }
  return (*cursor.at == '\n' ? cursor.at : (const char *)rawmemchr(cursor.at, '\n')) + 1;
}
