#include "io/input.h"

#include "base/memory.h"
#include "io/source.h"

#include <string.h>

/* Small enough to stay in the second-level cache between the read and the parse. */
enum { BLOCK_SIZE = 128 << 10 };
enum { LEAST_PART = 2 << 20 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

const char *input_name(const char *path) {
  return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static bool is_blank(char byte) {
  return byte == ' ' || byte == '\t';
}

struct line line_trim(struct line line) {
  while (line.length > 0 && is_blank(line.text[line.length - 1]))
    line.length--;
  for (; line.length > 0 && is_blank(*line.text); line.length--)
    line.text++;
  return line;
}

bool line_starts_with(struct line line, const char *prefix) {
  size_t length = strlen(prefix);
  return line.length >= length && memcmp(line.text, prefix, length) == 0;
}

static bool has_content(struct line trimmed) {
  return trimmed.length > 0 && trimmed.text[0] != '#';
}

static uint64_t line_number_at(const struct input *in, const char *place) {
  uint64_t number = in->line + 1;
  for (const char *at = in->cursor; at < place; at++)
    number += *at == '\n';
  return number;
}

static const char *foreign_kind(const char *start, size_t length) {
  static const struct {
    const char *magic, *description;
  } kinds[] = {
      {"PERFILE", "perf.data, not a profile; convert it with boltprof-import"},
      {"2ELIFREP", "perf.data of a big-endian machine, which BOLT does not support"},
      {"\177ELF", "an ELF executable or library, not a profile"},
      {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
      {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
      {"\3757zXZ", "compressed with xz; only gzip and zstd are read"},
      {"BZh91AY", "compressed with bzip2; only gzip and zstd are read"},
      {"PK\3\4", "a zip archive; unpack it first"},
      {"\x81rforpl\xFF", "a compiler profile for llvm-profdata, not a BOLT profile"},
      {"\xFFlprofi\x81", "a compiler profile for llvm-profdata, not a BOLT profile"},
  };
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (line_starts_with((struct line){start, length}, kinds[i].magic))
      return kinds[i].description;
  enum { TAR_MAGIC_AT = 257 };
  if (length > TAR_MAGIC_AT + 5 && start[TAR_MAGIC_AT - 1] == '\0' &&
      memcmp(start + TAR_MAGIC_AT, "ustar", 5) == 0)
    return "a tar archive; unpack it first";
  return NULL;
}

/* Rewrites "\r\n" and "\r" as "\n" in the `length` new bytes, and returns their new length. */
static size_t unify_line_ends(struct input *in, char *start, size_t length) {
  char *from = in->after_carriage_return ? start : memchr(start, '\r', length);
  if (!from)
    return length;
  if (!in->first_carriage_return)
    in->first_carriage_return = line_number_at(in, from);
  char *to = from, *end = start + length;
  while (from < end) {
    from += in->after_carriage_return && *from == '\n';
    char *next = memchr(from, '\r', (size_t)(end - from));
    size_t run = (size_t)((next ? next : end) - from);
    memmove(to, from, run);
    to += run;
    from += run;
    if ((in->after_carriage_return = next != NULL)) {
      *to++ = '\n';
      from++;
    }
  }
  return (size_t)(to - start);
}

/* Moves the unread text to the front, and makes room for another block after it. */
static void make_room(struct input *in) {
  size_t whole = (size_t)(in->limit - in->cursor);
  if (in->cursor != in->buffer) {
    in->filled -= (size_t)(in->cursor - in->buffer);
    memmove(in->buffer, in->cursor, in->filled);
  }
  if (in->filled + BLOCK_SIZE + INPUT_PADDING > in->capacity)
    in->buffer = array_grow(in->buffer, &in->capacity, in->filled + BLOCK_SIZE + INPUT_PADDING, 1);
  in->cursor = in->buffer;
  in->limit = in->buffer + whole;
}

/* At the end of the file: deals with the bytes after the last newline. */
static bool finish(struct input *in, struct error *err) {
  char *end = in->buffer + in->filled;
  if (in->limit < end) {
    struct line rest = line_trim((struct line){in->limit, (size_t)(end - in->limit)});
    if (!in->last_newline_optional && has_content(rest) &&
        !(rest.length == 3 && line_starts_with(rest, "...")))
      return error_at(err, in->name, line_number_at(in, end),
                      "the last line has no newline, so the file may be cut off");
    in->lacked_final_newline = true;
    *end = '\n';
    in->limit = in->buffer + ++in->filled;
  }
  in->ended = true;
  return true;
}

static bool fill(struct input *in, bool first, struct error *err) {
  while (!in->ended) {
    make_room(in);
    char *fresh = in->buffer + in->filled;
    size_t got = 0;
    if (!source_read(in->source, fresh, BLOCK_SIZE, &got, err))
      return error_locate(err, in->name, line_number_at(in, fresh));
    if (first && in->raw_samples && line_starts_with((struct line){fresh, got}, "PERFILE")) {
      in->filled = got;
      return in->is_perf_data = true;
    }
    const char *kind = first ? foreign_kind(fresh, got) : NULL;
    if (kind)
      return error_at(err, in->name, 1, "this is %s", kind);
    first = false;
    size_t length = unify_line_ends(in, fresh, got);
    in->filled += length;
    memset(in->buffer + in->filled, 0, INPUT_PADDING);
    if (got == 0)
      return finish(in, err);
    const char *newline = memrchr(fresh, '\n', length);
    if (newline) {
      in->limit = newline + 1;
      break;
    }
    if ((size_t)(in->buffer + in->filled - in->limit) > INPUT_LONGEST_LINE)
      return error_at(err, in->name, line_number_at(in, in->limit),
                      "the line is longer than the limit of %d MiB", INPUT_LONGEST_LINE >> 20);
  }
  return true;
}

bool input_fill(struct input *in, struct error *err) {
  return fill(in, false, err);
}

bool input_open(struct input *in, const char *path, struct error *err) {
  if (!in->source) {
    in->source = source_new();
    in->buffer = array_grow(NULL, &in->capacity, BLOCK_SIZE + INPUT_PADDING, 1);
  }
  *in = (struct input){input_name(path),
                       in->buffer,
                       in->buffer,
                       .last_newline_optional = in->last_newline_optional,
                       .raw_samples = in->raw_samples,
                       .source = in->source,
                       .buffer = in->buffer,
                       .capacity = in->capacity};
  if (!source_open(in->source, path, in->raw_samples, err))
    return error_locate(err, in->name, 0);
  bool ok = fill(in, true, err);
  in->was_compressed = source_is_compressed(in->source);
  if (!line_starts_with((struct line){in->buffer, in->filled}, byte_order_mark))
    return ok;
  in->had_byte_order_mark = true;
  in->cursor += strlen(byte_order_mark);
  in->limit = MAX(in->limit, in->cursor);
  /* A file that holds the mark and nothing else is empty, not cut off. */
  return ok || (in->filled == strlen(byte_order_mark) && input_fill(in, err));
}

/* The offset of a line soon after `offset` that starts with `cut`, or 0. */
static uint64_t find_cut(const struct input *in, uint64_t offset, const char *cut) {
  struct source *source = source_new();
  source_open_range(source, in->source, offset, offset + LEAST_PART / 2);
  char *block = reallocate(NULL, BLOCK_SIZE, 1);
  const char *found = NULL;
  struct error ignored;
  for (size_t got = 0;
       !found && (offset += got, source_read(source, block, BLOCK_SIZE, &got, &ignored)) && got;)
    found = memmem(block, got, cut, strlen(cut));
  offset = found ? offset + (size_t)(found + 1 - block) : 0;
  free(block);
  source_free(source);
  return offset;
}

unsigned input_split(const struct input *in, struct line preamble, const char *cut,
                     struct input *parts, unsigned most) {
  uint64_t size = source_plain_size(in->source), start = 0;
  unsigned wanted = (unsigned)MIN(most, size / LEAST_PART), count = 0;
  for (unsigned i = 1; i <= wanted; i++) {
    uint64_t end = i < wanted ? find_cut(in, size / wanted * i, cut) : size;
    if (end == 0 || end - start == size)
      continue;
    struct input *part = &parts[count++];
    *part = (struct input){in->name, .is_part = true, .source = source_new(),
                           .filled = start ? preamble.length : 0};
    part->buffer = array_grow(NULL, &part->capacity, part->filled + INPUT_PADDING, 1);
    part->cursor = memcpy(part->buffer, preamble.text, part->filled);
    part->limit = part->cursor + part->filled;
    memset(part->buffer + part->filled, 0, INPUT_PADDING);
    source_open_range(part->source, in->source,
                      start + (!start && in->had_byte_order_mark ? strlen(byte_order_mark) : 0),
                      end);
    start = end;
  }
  return count;
}

void input_close(struct input *in) {
  if (in->source)
    source_close(in->source);
}

void input_free(struct input *in) {
  source_free(in->source);
  free(in->buffer);
  *in = (struct input){0};
}

static struct line line_at(const struct input *in, const char *start) {
  const char *newline = memchr(start, '\n', (size_t)(in->limit - start));
  return (struct line){start, (size_t)(newline - start)};
}

bool input_next_line(struct input *in, struct line *line, struct error *err) {
  *line = (struct line){0};
  if (in->cursor == in->limit && !input_fill(in, err))
    return false;
  if (in->cursor < in->limit) {
    *line = line_at(in, in->cursor);
    in->cursor += line->length + 1;
    in->line++;
  }
  return true;
}

bool input_refuse_gap(const struct input *in, struct error *err) {
  return error_at(err, in->name, in->line + 1,
                  "lines without a record go on for more than the limit of %d MiB",
                  INPUT_LONGEST_GAP >> 20);
}

bool input_peek_content(struct input *in, struct line *line, struct error *err) {
  for (size_t gap = 0;;) {
    *line = (struct line){0};
    if (gap > INPUT_LONGEST_GAP)
      return input_refuse_gap(in, err);
    if (in->cursor + gap == in->limit && !input_fill(in, err))
      return false;
    if (in->cursor + gap == in->limit)
      return true;
    struct line whole = line_at(in, in->cursor + gap);
    *line = line_trim(whole);
    if (has_content(*line))
      return true;
    gap += whole.length + 1;
  }
}

bool input_next_content(struct input *in, struct line *line, struct error *err) {
  if (!input_peek_content(in, line, err))
    return false;
  const char *last = line->text ? line->text : in->limit - 1;
  for (; in->cursor <= last; in->line++)
    in->cursor += line_at(in, in->cursor).length + 1;
  return true;
}
