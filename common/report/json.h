/* JSON reports. json-c builds and prints the values; a document is written a member at a time, and
 * a long list an item at a time, so that memory does not follow its length:
 *
 *   struct json_writer writer = json_begin(stream);
 *   json_member(&writer, "overlap", json_number(0.951));
 *   json_list_begin(&writer, "functions");
 *   json_list_item(&writer, item);
 *   json_list_end(&writer);
 *   json_end(&writer);
 *
 * A NULL value is null. Whatever is given a value takes it over. Keys are string literals. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H
#include "model/header.h"

#include <json-c/json.h>
#include <stdio.h>

/* null for NULL. A byte that is not valid UTF-8 becomes the four characters \xNN. */
json_object *json_text(const char *string);
json_object *json_texts(const string_list *strings);
/* Nine significant digits at most; null for NaN and infinity. */
json_object *json_number(double number);
json_object *json_count(uint64_t count);
json_object *json_flag(bool value);
/* A hash as a string, "0x1F", since many parsers round 64-bit numbers; null for 0. */
json_object *json_hash(uint64_t hash);
/* "fdata", "yaml", "preaggregated", "dump" or "empty". */
json_object *json_format(enum profile_format format);

json_object *json_map(void);
/* `key` is not in the map yet. */
void json_put(json_object *map, const char *key, json_object *value);
json_object *json_list(void);
void json_push(json_object *list, json_object *value);

struct json_writer {
  FILE *stream;
  bool list_has_items;
};

/* Opens the document, and writes its "schema". */
struct json_writer json_begin(FILE *stream);
void json_member(struct json_writer *writer, const char *key, json_object *value);
void json_list_begin(struct json_writer *writer, const char *key);
void json_list_item(struct json_writer *writer, json_object *value);
void json_list_end(struct json_writer *writer);
void json_end(struct json_writer *writer);
#endif
