/* The lines of one function dump, sorted into kinds. */
#ifndef FORMAT_DUMP_LINES_H
#define FORMAT_DUMP_LINES_H
#include "base/text.h"
#include "format/dump/consume.h"

enum { DUMP_MOST_BYTES = 128 << 20 }; /* Of one function. */

enum dump_kind {
  /* The header. */
  DUMP_ALIAS,
  DUMP_NUMBER,
  DUMP_EXEC_COUNT,
  DUMP_EXTERN_COUNT,
  DUMP_ACCURACY,
  DUMP_FIELD,
  /* The blocks. */
  DUMP_LABEL,
  DUMP_ENTRY_MARK,
  DUMP_BLOCK_COUNT,
  DUMP_INSTRUCTION,
  DUMP_NOP,
  DUMP_CFI,
  DUMP_DETAIL, /* Continues an instruction: "{ callee: 3 (0 misses) }". */
  DUMP_SUCCESSORS,
  DUMP_LANDING_PADS,
  /* What follows them. */
  DUMP_JUMP_TABLE,
  DUMP_JUMP_TARGET,
  DUMP_OTHER,
  DUMP_NOISE, /* Not kept. */
};

struct dump_line {
  enum dump_kind kind;
  uint32_t start, length;
  uint64_t number; /* In the file. */
};

/* Zero is empty. */
struct dump_lines {
  ARRAY(struct dump_line) list;
  struct text text;
  enum { IN_HEADER, IN_ALIASES, IN_BODY, IN_CFI_TABLE } part;
};

void dump_lines_clear(struct dump_lines *lines);
/* Adds a trimmed line, with each run of blanks as one space, unless it is noise. */
bool dump_lines_add(struct dump_lines *lines, struct line line, uint64_t number, struct error *err);
void dump_lines_free(struct dump_lines *lines);

static inline struct line dump_line_text(const struct dump_lines *lines, size_t index) {
  return (struct line){lines->text.bytes + lines->list.items[index].start,
                       lines->list.items[index].length};
}

/* The value of "Key : value". */
struct line dump_field_value(struct line line);
/* The same, for a value that must be a count. */
bool dump_field_count(struct line line, uint64_t *count, struct error *err);
#endif
