#include "model/schema.h"

#include <string.h>

enum key schema_find(enum level level, const char *name, size_t length) {
  for (enum key key = 0; key < KEY_COUNT; key++)
    if (schema[key].level == level && strlen(schema[key].name) == length &&
        memcmp(schema[key].name, name, length) == 0)
      return key;
  return KEY_UNKNOWN;
}

const char *level_name(enum level level) {
  static const char *const names[LEVEL_COUNT] = {
      "profile",      "header", "function",         "block",      "call", "successor",
      "pseudo probe", "probe",  "inline tree node", "probe table"};
  return names[level];
}
