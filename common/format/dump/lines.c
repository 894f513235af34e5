#include "format/dump/lines.h"

#include <ctype.h>

struct line dump_field_value(struct line line) {
  consume_until(&line, ":");
  consume_words(&line, ": ");
  return line;
}

bool dump_field_count(struct line line, uint64_t *count, struct error *err) {
  struct line value = dump_field_value(line);
  return (consume_count(&value, count) && value.length == 0) ||
         error_set(err, "expected a count below 2^64, found '%.*s'", QUOTED(line));
}

struct rule {
  const char *words;
  enum dump_kind kind;
};

/* Noise is what moves with the rest of the binary, follows from other lines, or is printed by some
 * releases only. */
static const struct rule header_rules[] = {
    {"All names :", DUMP_ALIAS},       {"Number :", DUMP_NUMBER},
    {"Exec Count :", DUMP_EXEC_COUNT}, {"Extern Entry Count :", DUMP_EXTERN_COUNT},
    {"Profile Acc :", DUMP_ACCURACY},  {"State :", DUMP_NOISE},
    {"Address :", DUMP_NOISE},         {"Size :", DUMP_NOISE},
    {"MaxSize :", DUMP_NOISE},         {"Offset :", DUMP_NOISE},
    {"Orc Section :", DUMP_NOISE},     {"LSDA :", DUMP_NOISE},
    {"BB Count :", DUMP_NOISE},        {"Hash :", DUMP_NOISE},
    {"CFI Instrs :", DUMP_NOISE},      {"BB Layout :", DUMP_NOISE},
    {"Image :", DUMP_NOISE},           {"Branch Count :", DUMP_NOISE},
    {"Sample Count :", DUMP_NOISE},    {"", DUMP_FIELD},
};

static const struct rule body_rules[] = {
    {"CFI State :", DUMP_NOISE},
    {"Exec Count : <unknown>", DUMP_NOISE},
    {"Exec Count :", DUMP_BLOCK_COUNT},
    {"Successors :", DUMP_SUCCESSORS},
    {"Predecessors :", DUMP_NOISE},
    {"Throwers :", DUMP_NOISE},
    {"Input offset :", DUMP_NOISE},
    {"Landing Pads :", DUMP_LANDING_PADS},
    {"Landing Pad", DUMP_ENTRY_MARK},
    {"Entry Point", DUMP_ENTRY_MARK},
    {"Secondary Entry Point", DUMP_ENTRY_MARK},
    {"{", DUMP_DETAIL},
    {"0x", DUMP_JUMP_TARGET},
    {"Jump table", DUMP_JUMP_TABLE},
    {"PIC Jump table", DUMP_JUMP_TABLE},
    {"", DUMP_OTHER},
};

static enum dump_kind apply_rules(const struct rule *rule, struct line line) {
  while (!consume_words(&line, rule->words))
    rule++;
  return rule->kind;
}

static enum dump_kind classify_header(struct dump_lines *lines, struct line line) {
  enum dump_kind kind = apply_rules(header_rules, line);
  if (line.length == 1 && line.text[0] == '}') {
    lines->part = IN_BODY;
    return DUMP_NOISE;
  }
  if (kind == DUMP_FIELD && lines->part == IN_ALIASES)
    return DUMP_ALIAS;
  lines->part = kind == DUMP_ALIAS ? IN_ALIASES : IN_HEADER;
  return kind;
}

/* "LABEL (3 instructions, align : 1)" or, before there is a graph, "LABEL:". */
static bool is_label(struct line line) {
  struct line name = consume_until(&line, " ");
  uint64_t instructions;
  if (line.length == 0)
    return name.length > 1 && name.text[name.length - 1] == ':';
  return consume_words(&line, " (") && consume_count(&line, &instructions) &&
         consume_words(&line, " instruction");
}

static enum dump_kind classify_body(struct dump_lines *lines, struct line line) {
  size_t digits = 0;
  while (digits < line.length && isxdigit((unsigned char)line.text[digits]))
    digits++;
  struct line rest = line_after(line, digits);
  if (digits >= 8 && consume_words(&rest, ": "))
    return consume_words(&rest, "!CFI")  ? DUMP_CFI
           : consume_words(&rest, "nop") ? DUMP_NOP
                                         : DUMP_INSTRUCTION;
  enum dump_kind kind = apply_rules(body_rules, line);
  if (kind != DUMP_OTHER)
    return kind;
  if (!consume_words(&line, "DWARF CFI Instructions"))
    return is_label(line) ? DUMP_LABEL : DUMP_OTHER;
  lines->part = IN_CFI_TABLE;
  return DUMP_NOISE;
}

/* Writes the line just past the end of `text`. */
static struct line squeeze_blanks(struct text *text, struct line line) {
  char *start = text_reserve(text, line.length), *out = start;
  bool after_blank = false;
  for (size_t i = 0; i < line.length; i++) {
    bool blank = line.text[i] == ' ' || line.text[i] == '\t';
    *out = (char)(blank ? ' ' : line.text[i]);
    out += !(blank && after_blank);
    after_blank = blank;
  }
  return (struct line){start, (size_t)(out - start)};
}

bool dump_lines_add(struct dump_lines *lines, struct line line, uint64_t number,
                    struct error *err) {
  if (line.length == 0 || lines->part == IN_CFI_TABLE)
    return true;
  if (lines->text.length + line.length > DUMP_MOST_BYTES)
    return error_set(err, "the dump of one function is longer than the limit of %d MiB",
                     DUMP_MOST_BYTES >> 20);
  if (memchr(line.text, '\0', line.length))
    return error_set(err, "found a NUL byte, so the log is damaged");
  line = squeeze_blanks(&lines->text, line);
  enum dump_kind kind =
      lines->part == IN_BODY ? classify_body(lines, line) : classify_header(lines, line);
  if (kind == DUMP_NOISE)
    return true;
  *ARRAY_PUSH(lines->list) =
      (struct dump_line){kind, (uint32_t)lines->text.length, (uint32_t)line.length, number};
  lines->text.length += line.length;
  return true;
}

void dump_lines_clear(struct dump_lines *lines) {
  lines->list.count = lines->text.length = 0;
  lines->part = IN_HEADER;
}

void dump_lines_free(struct dump_lines *lines) {
  free(lines->list.items);
  text_free(&lines->text);
}
