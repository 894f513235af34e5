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

static inline bool word_has_hex_prefix(struct line word) {
  return word.length > 2 && word.text[0] == '0' && (word.text[1] | 0x20) == 'x';
}

/* As parse_digits(), for a whole word. */
bool word_decimal(struct line word, uint64_t *value);
/* The same in hex, with or without "0x". */
bool word_hex(struct line word, uint64_t *value);
#endif
