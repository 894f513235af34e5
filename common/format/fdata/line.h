/* The grammar of one line of fdata. Private to the fdata reader. */
#ifndef FORMAT_FDATA_LINE_H
#define FORMAT_FDATA_LINE_H
#include "format/lint_log.h"
#include "sum/record_sum.h"

enum fdata_line_kind { FDATA_NOTHING, FDATA_HEADER, FDATA_CODE, FDATA_MEMORY };

/* The state of one file. Zero the last five fields to start one. */
struct fdata_parser {
  struct record_sum *sum; /* Takes the symbols. */
  struct text scratch;
  struct lint_log *log;
  struct header *header;
  bool has_records, has_memory_records;
  bool needs_grammar; /* From here on, a line may have a quirk that a forecast would hide. */
};

struct fdata_line {
  uint64_t number; /* Given by the caller. */
  enum fdata_line_kind kind;
  /* The caller sets `from` and `to` to guesses at the symbols, or to INDEX_NONE. */
  struct record_key key;
  uint64_t count, mispredictions;
};

/* Parses the line at `text`, applying it to the header if it is one. Returns the start of the
 * next line, or NULL with the bare reason in `err`. */
const char *fdata_parse_line(struct fdata_parser *parser, const char *text, struct fdata_line *line,
                             struct error *err);
#endif
