/* Writes pprof's profile.proto. A BOLT profile has no stacks, so there are two kinds of sample: a
 * function alone with its weight, and a callee under its caller with the number of calls. */
#include "show/formats.h"

#include "base/count.h"
#include "io/output.h"

/* Field numbers, by message. */
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID = 6, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1 };

struct encoder {
  struct view *view;
  struct text profile, message, inner;
  uint64_t string_count;
  bool *described; /* For each function. */
};

static void add_varint(struct text *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    text_add_char(out, (char)(value | 0x80));
  text_add_char(out, (char)value);
}

static void add_number(struct text *out, unsigned field, uint64_t value) {
  add_varint(out, field << 3 | WIRE_NUMBER);
  add_varint(out, value);
}

/* Moves `bytes` into a field of `out`. */
static void add_bytes(struct text *out, unsigned field, struct text *bytes) {
  add_varint(out, field << 3 | WIRE_BYTES);
  add_varint(out, bytes->length);
  text_add(out, text_string(bytes), bytes->length);
  bytes->length = 0;
}

/* Returns the string's place in the table. */
static uint64_t add_string(struct encoder *e, const char *string) {
  text_add_visible(&e->inner, string ? string : "");
  add_bytes(&e->profile, PROFILE_STRING, &e->inner);
  return e->string_count++;
}

static uint64_t add_sample_type(struct encoder *e, const char *name) {
  uint64_t string = add_string(e, name);
  add_number(&e->message, TYPE_NAME, string);
  add_number(&e->message, TYPE_UNIT, add_string(e, "count"));
  add_bytes(&e->profile, PROFILE_SAMPLE_TYPE, &e->message);
  return string;
}

static void add_mapping(struct encoder *e, const struct header *header) {
  add_number(&e->message, MAPPING_ID, ONLY_MAPPING);
  add_number(&e->message, MAPPING_FILE, add_string(e, header->binary_name));
  add_number(&e->message, MAPPING_BUILD_ID, add_string(e, header->build_id));
  add_number(&e->message, MAPPING_HAS_FUNCTIONS, true);
  add_bytes(&e->profile, PROFILE_MAPPING, &e->message);
}

/* The id of the function and of its one location, which are written on first use. */
static uint64_t location_of(struct encoder *e, uint32_t function) {
  uint64_t id = (uint64_t)function + 1;
  if (e->described[function])
    return id;
  e->described[function] = true;
  add_number(&e->message, FUNCTION_ID, id);
  add_number(&e->message, FUNCTION_NAME, add_string(e, labels_get(&e->view->labels, function)));
  add_number(&e->message, FUNCTION_SYSTEM_NAME,
             add_string(e, e->view->profile->functions[function].name));
  add_bytes(&e->profile, PROFILE_FUNCTION, &e->message);
  add_number(&e->message, LOCATION_ID, id);
  add_number(&e->message, LOCATION_MAPPING, ONLY_MAPPING);
  add_number(&e->inner, LINE_FUNCTION, id);
  add_bytes(&e->message, LOCATION_LINE, &e->inner);
  add_bytes(&e->profile, PROFILE_LOCATION, &e->message);
  return id;
}

/* Counts weight if `caller` is NO_FUNCTION, and otherwise calls. */
static void add_sample(struct encoder *e, uint32_t function, uint32_t caller, uint64_t count) {
  if (count == 0)
    return;
  bool is_call = caller != NO_FUNCTION;
  uint64_t leaf = location_of(e, function), root = is_call ? location_of(e, caller) : 0;
  add_number(&e->message, SAMPLE_LOCATION, leaf);
  if (is_call)
    add_number(&e->message, SAMPLE_LOCATION, root);
  add_number(&e->message, SAMPLE_VALUE, is_call ? 0 : MIN(count, COUNT_MAX));
  add_number(&e->message, SAMPLE_VALUE, is_call ? MIN(count, COUNT_MAX) : 0);
  add_bytes(&e->profile, PROFILE_SAMPLE, &e->message);
}

static void add_samples(struct encoder *e) {
  const struct view *view = e->view;
  bool *shown = view_shown_set(view);
  for (uint32_t f = 0; f < view->profile->function_count; f++) {
    const struct function *function = &view->profile->functions[f];
    if (shown[f])
      add_sample(e, f, NO_FUNCTION, function->weight);
    for (uint32_t i = 0; i < function->callee_count; i++)
      if (shown[f] || shown[function->callees[i].function])
        add_sample(e, function->callees[i].function, f, function->callees[i].count);
  }
  free(shown);
}

void print_pprof(FILE *stream, struct view *view) {
  struct encoder e = {view, .described = allocate(view->profile->function_count, sizeof(bool))};
  add_string(&e, "");
  add_number(&e.profile, PROFILE_DEFAULT_SAMPLE_TYPE, add_sample_type(&e, view_unit(view)));
  add_sample_type(&e, "calls");
  add_mapping(&e, &view->profile->header);
  add_samples(&e);
  output_drain_all(stream, &e.profile);
  text_free(&e.message);
  text_free(&e.inner);
  free(e.described);
}
