#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static void add_arguments(struct text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  char *end = text_reserve(text, 64);
  size_t room = text->capacity - text->length;
  int length = vsnprintf(end, room, format, arguments);
  if (length < 0)
    out_of_memory();
  if ((size_t)length >= room)
    vsnprintf(text_reserve(text, (size_t)length), (size_t)length + 1, format, again);
  va_end(again);
  text->length += (size_t)length;
}

void text_add_format(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_arguments(text, format, arguments);
  va_end(arguments);
}

size_t utf8_decode(const char *string, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)string;
  *code = bytes[0];
  if (bytes[0] < 0x80)
    return 1;
  if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
    return 0;
  size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
  *code &= 0x7FU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80)
      return 0;
    *code = *code << 6 | (bytes[i] & 0x3FU);
  }
  bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
  return *code < least[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

static bool steers_terminal(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

void text_add_visible(struct text *text, const char *string) {
  while (*string) {
    size_t length = 0;
    while (string[length] >= ' ' && string[length] <= '~')
      length++;
    uint32_t code = ' ';
    if (length == 0)
      length = utf8_decode(string, &code);
    if (length == 0 || steers_terminal(code)) {
      text_add_format(text, "\\x%02x", (unsigned char)*string++);
    } else {
      text_add(text, string, length);
      string += length;
    }
  }
}

const char *text_string(struct text *text) {
  *text_reserve(text, 0) = '\0';
  return text->bytes;
}

void text_free(struct text *text) {
  free(text->bytes);
  *text = (struct text){0};
}

int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_add(string_list *list, const char *string) {
  char *copy = copy_string(string);
  *ARRAY_PUSH(*list) = copy;
}

void strings_add_format(string_list *list, const char *format, ...) {
  struct text text = {0};
  va_list arguments;
  va_start(arguments, format);
  add_arguments(&text, format, arguments);
  va_end(arguments);
  *ARRAY_PUSH(*list) = text.bytes;
}

void strings_insert(string_list *set, const char *string, size_t length) {
  size_t low = 0, high = set->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    int order = strncmp(set->items[middle], string, length);
    if (order == 0 && strlen(set->items[middle]) <= length)
      return;
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  ARRAY_RESERVE(*set, set->count + 1);
  memmove(set->items + low + 1, set->items + low, (set->count++ - low) * sizeof *set->items);
  set->items[low] = allocated(strndup(string, length));
}

bool strings_have(const string_list *list, const char *string) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->items[i], string) == 0)
      return true;
  return false;
}

void strings_take(string_list *list, string_list *from) {
  for (size_t i = 0; i < from->count; i++)
    *ARRAY_PUSH(*list) = from->items[i];
  from->count = 0;
  strings_free(from);
}

void strings_free(string_list *list) {
  for (size_t i = 0; i < list->count; i++)
    free(list->items[i]);
  free(list->items);
  *list = (string_list){0};
}
