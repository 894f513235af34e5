/* Growable text, and lists of strings. Zero is empty for both. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H
#include "base/error.h"
#include "base/memory.h"
#include "base/scan.h"

#include <string.h>

/* Not NUL-terminated until text_string() is called. */
struct text {
  char *bytes;
  size_t length, capacity;
};

/* Makes room for `extra` more bytes and returns where they go. The length stays. */
static inline char *text_reserve(struct text *text, size_t extra) {
  if (text->length + extra >= text->capacity || !text->bytes)
    text->bytes = array_grow(text->bytes, &text->capacity, text->length + extra + 1, 1);
  return text->bytes + text->length;
}

static inline void text_add(struct text *text, const void *bytes, size_t length) {
  memcpy(text_reserve(text, length), bytes, length);
  text->length += length;
}

static inline void text_add_string(struct text *text, const char *string) {
  text_add(text, string, strlen(string));
}

static inline void text_add_char(struct text *text, char byte) {
  text_add(text, &byte, 1);
}

void text_add_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Adds eight digits, given a byte each and the first lowest, without their leading zeros. */
static inline void text_add_digits(struct text *text, uint64_t values, uint64_t characters) {
  unsigned zeros = (unsigned)__builtin_ctzll(values | (uint64_t)1 << 56) / 8;
  characters >>= 8 * zeros;
  memcpy(text_reserve(text, sizeof characters), &characters, sizeof characters);
  text->length += sizeof characters - zeros;
}

/* Splits the digits by halves, all at once, so that a number's length costs no branch. */
static inline __attribute__((always_inline)) void text_add_decimal(struct text *text,
                                                                   uint64_t value) {
  uint64_t first = value / 100000000, rest = value % 100000000;
  uint64_t fours = rest / 10000 | rest % 10000 << 32;
  uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007FU;
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000FU;
  uint64_t digits = tens | (twos - 10 * tens) << 8;
  if (first)
    text_add_format(text, "%ju", (uintmax_t)first);
  text_add_digits(text, digits | (first != 0), digits + EVERY_BYTE('0'));
}

/* The eight hex digits of `value`, a byte each and the first lowest. */
static inline uint64_t text_hex_digits(uint32_t value) {
  uint64_t digits = (value | (uint64_t)value << 16) & 0x0000FFFF0000FFFFU;
  digits = (digits | digits << 8) & 0x00FF00FF00FF00FFU;
  return __builtin_bswap64((digits | digits << 4) & EVERY_BYTE(15));
}

static inline uint64_t text_hex_characters(uint64_t digits, bool upper_case) {
  uint64_t letters = (digits + EVERY_BYTE(6)) >> 4 & EVERY_BYTE(1);
  return digits + EVERY_BYTE('0') + letters * ((upper_case ? 'A' : 'a') - '9' - 1);
}

/* Without "0x". */
static inline void text_add_hex(struct text *text, uint64_t value, bool upper_case) {
  uint64_t first = text_hex_digits((uint32_t)(value >> 32)),
           digits = text_hex_digits((uint32_t)value);
  if (value >> 32)
    text_add_digits(text, first, text_hex_characters(first, upper_case));
  text_add_digits(text, digits | (value >> 32 != 0), text_hex_characters(digits, upper_case));
}

/* Adds `string` as valid UTF-8 that cannot steer a terminal: control characters, direction
 * overrides and invalid bytes become \xNN. */
void text_add_visible(struct text *text, const char *string);
/* The text as a C string, valid until the next change. */
const char *text_string(struct text *text);
void text_free(struct text *text);

/* The length of the valid UTF-8 character at `string`, which it stores in `*code`; 0 if invalid. */
size_t utf8_decode(const char *string, uint32_t *code);

/* For sort(): orders an array of strings bytewise. */
int compare_strings(const void *a, const void *b);

/* Owns its strings. */
typedef ARRAY(char *) string_list;

void strings_add(string_list *list, const char *string);
void strings_add_format(string_list *list, const char *format, ...) PRINTF_LIKE(2);
/* For a list kept as a sorted set: adds the first `length` bytes unless they are there. */
void strings_insert(string_list *set, const char *string, size_t length);
bool strings_have(const string_list *list, const char *string);
/* Moves the strings of `from` to the end of `list`, and leaves `from` empty. */
void strings_take(string_list *list, string_list *from);
void strings_free(string_list *list);
#endif
