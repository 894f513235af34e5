/* Numbers, booleans and strings as LLVM reads and writes them in YAML. */
#ifndef FORMAT_YAML_SCALAR_H
#define FORMAT_YAML_SCALAR_H
#include "base/text.h"
#include "model/schema.h"

/* The largest value of a numeric or boolean type. */
static inline uint64_t yaml_largest(enum value_type type) {
  return type == TYPE_U64 || type == TYPE_HEX64 ? UINT64_MAX : type == TYPE_BOOL ? 1 : UINT32_MAX;
}

/* Parses a number (0x10 is 16, 010 is 8) or a boolean, within the range of its type. */
bool yaml_parse_scalar(enum value_type type, const char *text, size_t length, uint64_t *value);
/* "a whole number below 2^32" and so on, for messages. */
const char *yaml_type_description(enum value_type type);
/* True for a plain scalar that means "no value". */
bool yaml_is_null(const char *text, size_t length);

static inline __attribute__((always_inline)) void
yaml_add_scalar(struct text *out, enum value_type type, uint64_t value) {
  if (type == TYPE_BOOL) {
    text_add_string(out, value ? "true" : "false");
  } else if (type == TYPE_HEX32 || type == TYPE_HEX64) {
    text_add(out, "0x", 2);
    text_add_hex(out, value, true);
  } else {
    text_add_decimal(out, value);
  }
}

/* Adds valid UTF-8, in quotes if it would otherwise be misread, in block or in flow style. */
void yaml_add_string(struct text *out, const char *string);
/* Adds what was a plain scalar: a number or a boolean stays one. */
void yaml_add_plain(struct text *out, const char *string);
#endif
