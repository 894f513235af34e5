/* Writes pprof's profile.proto. A BOLT profile has no stacks, so there are two kinds of sample: a
 * function alone with its weight, and a callee under its caller with the number of calls. With the
 * binary the first kind is split by instruction, each with its address and its inlined frames. */
#include "show/formats.h"

#include "base/count.h"
#include "base/names.h"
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
enum {
  MAPPING_ID = 1,
  MAPPING_START,
  MAPPING_LIMIT,
  MAPPING_OFFSET,
  MAPPING_FILE,
  MAPPING_BUILD_ID,
  MAPPING_HAS_FUNCTIONS,
  MAPPING_HAS_FILES,
  MAPPING_HAS_LINES,
  MAPPING_HAS_INLINE_FRAMES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_CODE_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3, FUNCTION_FILE = 4 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1, MOST_FRAMES = 64 };

struct encoder {
  struct view *view;
  struct text profile, message, inner;
  uint64_t string_count;
  struct text key;
  struct names functions; /* pprof's, each a raw name and a file; an id is the number plus one. */
  uint64_t *locations; /* For each of the profile's functions as a whole; 0 before its first use. */
  uint64_t location_count;
  bool counts_instructions;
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

static void add_mapping(struct encoder *e) {
  const struct header *header = &e->view->profile->header;
  const struct binary *binary = e->view->code ? e->view->code->locator.binary : NULL;
  add_number(&e->message, MAPPING_ID, ONLY_MAPPING);
  add_number(&e->message, MAPPING_FILE, add_string(e, binary ? binary->path : header->binary_name));
  add_number(&e->message, MAPPING_BUILD_ID,
             add_string(e, binary ? binary->build_id : header->build_id));
  add_number(&e->message, MAPPING_HAS_FUNCTIONS, true);
  if (binary) {
    const struct segment *first = binary->segments.items,
                         *last = first + binary->segments.count - 1;
    add_number(&e->message, MAPPING_START, first->address);
    add_number(&e->message, MAPPING_LIMIT, last->address + last->size);
    add_number(&e->message, MAPPING_OFFSET, first->offset);
    for (unsigned field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINE_FRAMES; field++)
      add_number(&e->message, field, e->view->code->lines != NULL);
  }
  add_bytes(&e->profile, PROFILE_MAPPING, &e->message);
}

/* The id of the frame's function, which is written on first use. */
static uint64_t function_of(struct encoder *e, const struct source_line *frame) {
  e->key.length = 0;
  text_add(&e->key, frame->function, strlen(frame->function) + 1);
  text_add_string(&e->key, frame->file ? frame->file : "");
  size_t known = e->functions.list.count;
  uint64_t id = (uint64_t)names_intern(&e->functions, e->key.bytes, e->key.length) + 1;
  if (id <= known)
    return id;
  e->key.length = 0;
  demangle_add(&e->key, frame->function, e->view->labels.style);
  add_number(&e->message, FUNCTION_ID, id);
  add_number(&e->message, FUNCTION_NAME, add_string(e, text_string(&e->key)));
  add_number(&e->message, FUNCTION_SYSTEM_NAME, add_string(e, frame->function));
  if (frame->file)
    add_number(&e->message, FUNCTION_FILE, add_string(e, frame->file));
  add_bytes(&e->profile, PROFILE_FUNCTION, &e->message);
  return id;
}

/* Writes a location in the profile's function, and returns its id. `address` may be 0. */
static uint64_t add_location(struct encoder *e, uint32_t function, uint64_t address) {
  struct source_line frames[MOST_FRAMES];
  uint64_t ids[MOST_FRAMES];
  size_t count =
      address ? source_lines_stack(e->view->code->lines, address, frames, MOST_FRAMES) : 0;
  if (count == 0)
    frames[count++] = (struct source_line){0};
  for (size_t i = 0; i < count; i++) {
    if (i + 1 == count || !frames[i].function)
      frames[i].function = e->view->profile->functions[function].name;
    ids[i] = function_of(e, &frames[i]);
  }
  add_number(&e->message, LOCATION_ID, ++e->location_count);
  add_number(&e->message, LOCATION_MAPPING, ONLY_MAPPING);
  if (address)
    add_number(&e->message, LOCATION_CODE_ADDRESS, address);
  for (size_t i = 0; i < count; i++) {
    add_number(&e->inner, LINE_FUNCTION, ids[i]);
    if (frames[i].line)
      add_number(&e->inner, LINE_NUMBER, frames[i].line);
    add_bytes(&e->message, LOCATION_LINE, &e->inner);
  }
  add_bytes(&e->profile, PROFILE_LOCATION, &e->message);
  return e->location_count;
}

static uint64_t location_of(struct encoder *e, uint32_t function) {
  if (e->locations[function] == 0)
    e->locations[function] = add_location(e, function, 0);
  return e->locations[function];
}

struct sample {
  uint64_t location, caller; /* The second may be 0. */
  uint64_t weight, calls, instructions;
};

static void add_sample(struct encoder *e, struct sample sample) {
  add_number(&e->message, SAMPLE_LOCATION, sample.location);
  if (sample.caller)
    add_number(&e->message, SAMPLE_LOCATION, sample.caller);
  add_number(&e->message, SAMPLE_VALUE, MIN(sample.weight, COUNT_MAX));
  add_number(&e->message, SAMPLE_VALUE, MIN(sample.calls, COUNT_MAX));
  if (e->counts_instructions)
    add_number(&e->message, SAMPLE_VALUE, MIN(sample.instructions, COUNT_MAX));
  add_bytes(&e->profile, PROFILE_SAMPLE, &e->message);
}

/* Returns how much of the function's weight lies at its instructions. */
static uint64_t add_instructions(struct encoder *e, uint32_t function) {
  struct annotated_function annotated;
  uint64_t placed = 0;
  bool fits = annotate(&e->view->code->locator, NULL, function, &annotated);
  const struct cfg *cfg = annotated.counts.cfg;
  for (uint32_t i = 0; fits && i < cfg->instruction_count; i++) {
    uint64_t count = annotated.instructions[i].count;
    uint64_t weight = e->counts_instructions ? annotated_transfers(&annotated, i) : count;
    if (count > 0 || weight > 0)
      add_sample(
          e, (struct sample){add_location(e, function, cfg->address + cfg->instructions[i].offset),
                             .weight = weight, .instructions = count});
    placed = count_add(placed, weight);
  }
  annotated_free(&annotated);
  return placed;
}

static void add_samples(struct encoder *e, FILE *stream) {
  const struct view *view = e->view;
  bool *shown = view_shown_set(view);
  for (uint32_t f = 0; f < view->profile->function_count; f++) {
    const struct function *function = &view->profile->functions[f];
    uint64_t placed = shown[f] && view->code ? add_instructions(e, f) : 0;
    if (shown[f] && function->weight > placed)
      add_sample(e, (struct sample){location_of(e, f), .weight = function->weight - placed});
    for (const struct arc *arc = function->callees;
         arc != function->callees + function->callee_count; arc++) {
      if (arc->count == 0 || !(shown[f] || shown[arc->function]))
        continue;
      uint64_t callee = location_of(e, arc->function);
      add_sample(e, (struct sample){callee, location_of(e, f), .calls = arc->count});
    }
    output_drain(stream, &e->profile);
  }
  free(shown);
}

void print_pprof(FILE *stream, struct view *view) {
  struct encoder e = {view, .locations = allocate(view->profile->function_count, sizeof(uint64_t)),
                      .counts_instructions = view->code && !view->profile->header.samples};
  add_string(&e, "");
  uint64_t usual_type = add_sample_type(&e, view_unit(view));
  add_sample_type(&e, "calls");
  if (e.counts_instructions)
    usual_type = add_sample_type(&e, "instructions");
  add_number(&e.profile, PROFILE_DEFAULT_SAMPLE_TYPE, usual_type);
  add_mapping(&e);
  add_samples(&e, stream);
  output_drain_all(stream, &e.profile);
  text_free(&e.message);
  text_free(&e.inner);
  text_free(&e.key);
  names_free(&e.functions);
  free(e.locations);
}
