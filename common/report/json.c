#include "report/json.h"

#include <inttypes.h>
#include <math.h>

json_object *json_text(const char *string) {
  if (!string)
    return NULL;
  struct text valid = {0};
  const char *rest = string;
  for (const char *at = string; *at;) {
    uint32_t code;
    size_t length = (unsigned char)*at < 0x80 ? 1 : utf8_decode(at, &code);
    if (length == 0) {
      text_add(&valid, rest, (size_t)(at - rest));
      text_add_format(&valid, "\\x%02x", (unsigned char)*at);
      rest = ++at;
    }
    at += length;
  }
  if (rest != string) {
    text_add_string(&valid, rest);
    string = text_string(&valid);
  }
  json_object *value = allocated(json_object_new_string(string));
  text_free(&valid);
  return value;
}

json_object *json_texts(const string_list *strings) {
  json_object *list = json_list();
  for (size_t i = 0; i < strings->count; i++)
    json_push(list, json_text(strings->items[i]));
  return list;
}

json_object *json_number(double number) {
  if (!isfinite(number))
    return NULL;
  if (number == 0)
    return json_count(0);
  char digits[32];
  snprintf(digits, sizeof digits, "%.9g", number);
  return allocated(json_object_new_double_s(number, digits));
}

json_object *json_count(uint64_t count) {
  return allocated(json_object_new_uint64(count));
}

json_object *json_flag(bool value) {
  return allocated(json_object_new_boolean(value));
}

json_object *json_hash(uint64_t hash) {
  char digits[24];
  snprintf(digits, sizeof digits, "0x%" PRIX64, hash);
  return hash ? json_text(digits) : NULL;
}

json_object *json_format(enum profile_format format) {
  static const char *const keys[FORMAT_COUNT] = {
      [FORMAT_EMPTY] = "empty", [FORMAT_FDATA] = "fdata",
      [FORMAT_YAML] = "yaml",   [FORMAT_PREAGGREGATED] = "preaggregated",
      [FORMAT_DUMP] = "dump",
  };
  return json_text(keys[format]);
}

json_object *json_map(void) {
  return allocated(json_object_new_object());
}

void json_put(json_object *map, const char *key, json_object *value) {
  if (json_object_object_add_ex(map, key, value,
                                JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT) != 0)
    out_of_memory();
}

json_object *json_list(void) {
  return allocated(json_object_new_array());
}

void json_push(json_object *list, json_object *value) {
  if (json_object_array_add(list, value) != 0)
    out_of_memory();
}

/* json-c escapes only the controls below 0x20; a terminal obeys some characters above them too. */
static void print_as_ascii(FILE *stream, const char *json) {
  while (*json) {
    size_t length = 0;
    while (json[length] >= ' ' && json[length] <= '~')
      length++;
    fwrite(json, 1, length, stream);
    json += length;
    if (!*json)
      break;
    uint32_t code;
    length = utf8_decode(json, &code);
    json += MAX(length, 1);
    if (code > 0xFFFF)
      fprintf(stream, "\\u%04x\\u%04x", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    else
      fprintf(stream, "\\u%04x", code);
  }
}

static void print_value(FILE *stream, json_object *value) {
  const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_SPACED |
                                                               JSON_C_TO_STRING_NOSLASHESCAPE);
  if (!json)
    out_of_memory();
  print_as_ascii(stream, json);
  json_object_put(value);
}

struct json_writer json_begin(FILE *stream) {
  fputs("{\n  \"schema\": 1", stream);
  return (struct json_writer){stream};
}

void json_member(struct json_writer *writer, const char *key, json_object *value) {
  fprintf(writer->stream, ",\n  \"%s\": ", key);
  print_value(writer->stream, value);
}

void json_list_begin(struct json_writer *writer, const char *key) {
  fprintf(writer->stream, ",\n  \"%s\": [", key);
  writer->list_has_items = false;
}

void json_list_item(struct json_writer *writer, json_object *value) {
  fputs(writer->list_has_items ? ",\n    " : "\n    ", writer->stream);
  writer->list_has_items = true;
  print_value(writer->stream, value);
}

void json_list_end(struct json_writer *writer) {
  fputs(writer->list_has_items ? "\n  ]" : "]", writer->stream);
}

void json_end(struct json_writer *writer) {
  fputs("\n}\n", writer->stream);
}
