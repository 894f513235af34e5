/* Growable text, and lists of strings. Zero is empty for both. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H
#include "base/error.h"
#include "base/memory.h"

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
void text_add_decimal(struct text *text, uint64_t value);
/* Without "0x". */
void text_add_hex(struct text *text, uint64_t value, bool upper_case);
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
