#include "format/yaml/scalar.h"

#include "base/count.h"

#include <ctype.h>
#include <strings.h>

static bool is_word(const char *text, size_t length, const char *word) {
  return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static bool parse_boolean(const char *text, size_t length, uint64_t *value) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "n", "y"};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    *value = i % 2;
    if (is_word(text, length, words[i]))
      return true;
  }
  return false;
}

bool yaml_parse_scalar(enum value_type type, const char *text, size_t length, uint64_t *value) {
  if (type == TYPE_BOOL)
    return parse_boolean(text, length, value);
  unsigned base = 10;
  size_t prefix = 0;
  if (length > 1 && text[0] == '0') {
    int letter = tolower((unsigned char)text[1]);
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    prefix = base != 8 || letter == 'o' ? 2 : 1;
  }
  return parse_digits(text + prefix, length - prefix, base, value) && *value <= yaml_largest(type);
}

const char *yaml_type_description(enum value_type type) {
  static const char *const descriptions[] = {
      [TYPE_U32] = "a whole number below 2^32",
      [TYPE_U64] = "a whole number below 2^64",
      [TYPE_HEX32] = "a number below 2^32, such as 0x1F",
      [TYPE_HEX64] = "a number below 2^64, such as 0x1F",
      [TYPE_BOOL] = "true or false",
      [TYPE_STRING] = "a string",
      [TYPE_MAP] = "a map",
  };
  return descriptions[type];
}

bool yaml_is_null(const char *text, size_t length) {
  return length == 0 || is_word(text, length, "~") || is_word(text, length, "null");
}

/* True if the string, written plainly, would be a number, a boolean or null. */
static bool looks_typed(const char *string, size_t length) {
  const char *bare = string + (*string == '-' || *string == '+');
  if (yaml_is_null(string, length) || !strcasecmp(string, "true") || !strcasecmp(string, "false") ||
      !strcasecmp(bare, ".inf") || !strcasecmp(string, ".nan"))
    return true;
  if (!isdigit((unsigned char)bare[*bare == '.']))
    return false;
  char *end;
  uint64_t number;
  (void)strtod(string, &end);
  return !*end || yaml_parse_scalar(TYPE_U64, string, length, &number);
}

static void add_double_quoted(struct text *out, const char *string) {
  text_add_char(out, '"');
  while (*string) {
    uint32_t code;
    size_t length = utf8_decode(string, &code);
    if (code == '"' || code == '\\')
      text_add_format(out, "\\%c", (char)code);
    else if (length == 0 || code < 0x20 || (code >= 0x7F && code <= 0xA0))
      text_add_format(out, "\\x%02X", length ? code : (unsigned char)*string);
    else if (code == 0x2028 || code == 0x2029 || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF)
      text_add_format(out, "\\u%04X", code);
    else
      text_add(out, string, length);
    string += MAX(length, 1);
  }
  text_add_char(out, '"');
}

void yaml_add_string(struct text *out, const char *string) {
  static const char harmless[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-^. ";
  size_t length = strspn(string, harmless);
  if (!string[length] && !looks_typed(string, length) && !strchr("- ", string[0]) &&
      strncmp(string, "...", 3) != 0 && string[length - 1] != ' ') {
    text_add(out, string, length);
    return;
  }
  for (const char *at = string + length; *at; at++) {
    if (!isprint((unsigned char)*at)) {
      add_double_quoted(out, string);
      return;
    }
  }
  text_add_char(out, '\'');
  for (const char *quote; (quote = strchr(string, '\'')); string = quote + 1) {
    text_add(out, string, (size_t)(quote - string));
    text_add(out, "''", 2);
  }
  text_add_string(out, string);
  text_add_char(out, '\'');
}

void yaml_add_plain(struct text *out, const char *string) {
  size_t start = out->length, length = strlen(string);
  if (!looks_typed(string, length)) {
    yaml_add_string(out, string);
    return;
  }
  text_add(out, string, length);
  if (strncasecmp(string, "0x", 2) != 0)
    return;
  for (size_t i = 1; i < length; i++)
    out->bytes[start + i] = (char)(i == 1 ? 'x' : toupper((unsigned char)string[i]));
}
