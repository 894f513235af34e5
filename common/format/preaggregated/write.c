#include "format/preaggregated/preaggregated.h"

#include "io/output.h"
#include "model/trace.h"

static void add_trace(struct text *text, const struct trace *trace) {
  text_add_char(text, trace_kinds[trace->kind].letter);
  for (unsigned i = 0; i < trace_kinds[trace->kind].address_count; i++) {
    text_add_char(text, ' ');
    if (trace->objects[i]) {
      text_add_string(text, trace->objects[i]);
      text_add_char(text, ':');
    }
    text_add_hex(text, trace->addresses[i], false);
  }
  text_add_char(text, ' ');
  text_add_decimal(text, trace->count);
  if (trace->kind == TRACE_BRANCH || trace->mispredictions) {
    text_add_char(text, ' ');
    text_add_decimal(text, trace->mispredictions);
  }
  text_add_char(text, '\n');
}

void preaggregated_write(const struct profile *profile, FILE *out) {
  struct text text = {0};
  for (size_t i = 0; i < profile->header.events.count; i++)
    text_add_format(&text, "E %s\n", profile->header.events.items[i]);
  for (size_t i = 0; i < profile->trace_count; i++) {
    add_trace(&text, &profile->traces[i]);
    output_drain(out, &text);
  }
  output_drain_all(out, &text);
}
