#include "format/dump/consume.h"

#include "base/count.h"

#include <ctype.h>

bool consume_words(struct line *rest, const char *words) {
  const char *at = rest->text, *end = at + rest->length;
  for (; *words; words++) {
    if (*words == ' ') {
      while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    } else if (at == end || *at++ != *words) {
      return false;
    }
  }
  consume_bytes(rest, (size_t)(at - rest->text));
  return true;
}

struct line consume_until(struct line *rest, const char *stop) {
  const char *found = memmem(rest->text, rest->length, stop, strlen(stop));
  return consume_bytes(rest, found ? (size_t)(found - rest->text) : rest->length);
}

bool consume_count(struct line *rest, uint64_t *count) {
  size_t length = 0;
  while (length < rest->length && isalnum((unsigned char)rest->text[length]))
    length++;
  if (!parse_digits(rest->text, length, 10, count))
    return false;
  *count = *count == UINT64_MAX ? 0 : MIN(*count, COUNT_MAX);
  consume_bytes(rest, length);
  return true;
}

static bool is_symbol_byte(unsigned char byte) {
  return (unsigned char)((byte | 0x20) - 'a') < 26 || (byte >= '.' && byte <= '9') || byte == '_' ||
         byte == '$' || byte == '@' || byte >= 0x80;
}

struct line consume_symbol(struct line *rest) {
  size_t length = 0;
  if (!consume_words(rest, "\"")) {
    while (length < rest->length && is_symbol_byte((unsigned char)rest->text[length]))
      length++;
    return consume_bytes(rest, length);
  }
  while (length < rest->length && rest->text[length] != '"')
    length += rest->text[length] == '\\' && length + 1 < rest->length ? 2 : 1;
  struct line symbol = consume_bytes(rest, length);
  consume_words(rest, "\"");
  return symbol;
}
