/* A text file as whole lines, a block at a time.
 *
 * Every reader sees the same clean text: decompressed, without a byte order mark, and with "\n"
 * for each kind of line end. A last line without its newline is an error, since a cut-off count
 * looks valid. Errors are complete: "FILE:LINE: reason".
 *
 * Either call input_next_line(), or consume lines between `cursor` and `limit` directly, keep
 * `cursor` and `line` up to date, and call input_fill() for more. */
#ifndef IO_INPUT_H
#define IO_INPUT_H
#include "base/error.h"

#include <stddef.h>

enum {
  INPUT_LONGEST_LINE = 64 << 20,
  INPUT_LONGEST_GAP = 16 << 20, /* Blank lines and comments between two records, in bytes. */
  INPUT_PADDING = 128,          /* Readable bytes after `limit`. */
};

/* Zero is a closed input. It serves many files in turn and keeps its buffers between them. */
struct input {
  const char *name;           /* For messages. */
  const char *cursor, *limit; /* Unread whole lines; each ends with "\n". */
  uint64_t line;              /* How many lines lie before `cursor`. */
  bool ended;                 /* Nothing follows `limit`. */

  /* What was forgiven, for those who must know what BOLT would see. */
  bool had_byte_order_mark, was_compressed;
  uint64_t first_carriage_return; /* A line number, or 0. */
  bool lacked_final_newline;      /* Only a YAML end marker, a comment or blanks may. */

  bool last_newline_optional; /* Set before the end is read, to take such a line. */
  /* Set before opening what perf recorded. That may unpack further than a profile, and may be
   * perf.data, of which the first `filled` bytes are then in `buffer` and the rest in `source`. */
  bool raw_samples, is_perf_data;

  bool is_part; /* From input_split(). */

  struct source *source;
  char *buffer;
  size_t filled, capacity;
  bool after_carriage_return;
};

/* Opens `path` ("-" is standard input), which must outlive the use, and reads its first block.
 * Refuses what is plainly not text, such as perf.data or an executable, by name. */
bool input_open(struct input *in, const char *path, struct error *err);
/* Reads until `limit` has moved or `ended` is set. The text from `cursor` on is kept, but moves. */
bool input_fill(struct input *in, struct error *err);
void input_close(struct input *in);
void input_free(struct input *in);

struct line {
  const char *text; /* Followed by "\n", not by NUL. Valid until the next call. NULL at the end. */
  size_t length;
};

/* Cuts a large plain file, of which nothing has been consumed, into up to `most` parts that threads
 * can read at once. Each but the first starts with `preamble`, and goes on from where `cut`, a
 * newline and the start of a line, is found. Returns how many of the zeroed `parts` it has opened,
 * or 0 if the file stays whole. */
unsigned input_split(const struct input *in, struct line preamble, const char *cut,
                     struct input *parts, unsigned most);

/* Takes one line; its number is then `in->line`. */
bool input_next_line(struct input *in, struct line *line, struct error *err);
/* The same, but trims blanks and passes over empty lines and lines that start with '#'. */
bool input_next_content(struct input *in, struct line *line, struct error *err);
/* Finds the line that input_next_content() would give, and consumes nothing. */
bool input_peek_content(struct input *in, struct line *line, struct error *err);
/* The error for a reader that has passed over more than INPUT_LONGEST_GAP. Returns false. */
bool input_refuse_gap(const struct input *in, struct error *err);

/* `line` without spaces and tabs at either end. */
struct line line_trim(struct line line);
bool line_starts_with(struct line line, const char *prefix);
/* The name of `path` in messages. */
const char *input_name(const char *path);
#endif
