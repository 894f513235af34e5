/* Takes a line apart at its spaces and tabs. The line must lie in an input's buffer, or have as
 * much readable padding after it. */
#ifndef IO_WORDS_H
#define IO_WORDS_H
#include "base/memory.h"
#include "base/scan.h"
#include "io/input.h"

/* The arguments for "%.*s" that quote a word or a line in a message. */
#define QUOTED(word) (int)MIN((word).length, 60), (word).text

static inline struct line line_after(struct line line, size_t skipped) {
  return (struct line){line.text + skipped, line.length - skipped};
}

/* Splits `line` at its first `separator`. False, with nothing set, if there is none. */
static inline bool line_split(struct line line, char separator, struct line *before,
                              struct line *after) {
  const char *at = memchr(line.text, separator, line.length);
  if (!at)
    return false;
  *before = (struct line){line.text, (size_t)(at - line.text)};
  *after = line_after(line, before->length + 1);
  return true;
}

/* The line that input_next_content() has just given, with its blanks. */
static inline struct line input_untrimmed(const struct input *in, struct line trimmed) {
  const char *start = trimmed.text;
  while (start > in->buffer && (start[-1] == ' ' || start[-1] == '\t'))
    start--;
  return (struct line){start, (size_t)(in->cursor - 1 - start)};
}

/* How many bytes at the start of `line` are blanks, or how many are not. */
static inline size_t line_span(struct line line, bool blanks) {
  for (size_t at = 0; at < line.length; at += 16) {
    scan_vector bytes = scan_load(line.text + at);
    uint32_t bits = SCAN_BITS((bytes == ' ') | (bytes == '\t'));
    unsigned run = scan_run(blanks ? bits : bits ^ 0xFFFF);
    if (run < 16)
      return MIN(at + run, line.length);
  }
  return line.length;
}

/* Removes the first word from `rest`. Its length is 0 if there is none. */
static inline struct line word_take(struct line *rest) {
  *rest = line_after(*rest, line_span(*rest, true));
  struct line word = {rest->text, line_span(*rest, false)};
  *rest = line_after(*rest, word.length);
  return word;
}

static inline bool word_is(struct line word, const char *string) {
  return word.length == strlen(string) && memcmp(word.text, string, word.length) == 0;
}

static inline bool word_ends_with(struct line word, char last) {
  return word.length > 0 && word.text[word.length - 1] == last;
}

static inline bool line_ends_with(struct line line, const char *suffix) {
  size_t length = strlen(suffix);
  return line.length >= length && word_is(line_after(line, line.length - length), suffix);
}

static inline bool word_has_hex_prefix(struct line word) {
  return word.length > 2 && word.text[0] == '0' && (word.text[1] | 0x20) == 'x';
}

/* True if the word is hex digits alone, however many. */
bool word_is_hex(struct line word);
/* As parse_digits(), for a whole word. */
bool word_decimal(struct line word, uint64_t *value);
/* The same in hex, with or without "0x". */
bool word_hex(struct line word, uint64_t *value);
#endif
