#include "format/preaggregated/preaggregated.h"

#include "io/output.h"
#include "model/trace.h"

static void add_trace(const void *traces, size_t number, struct text *text) {
  const struct trace *trace = (const struct trace *)traces + number;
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

void preaggregated_write(const struct profile *profile, FILE *out, unsigned threads) {
  for (size_t i = 0; i < profile->header.events.count; i++)
    fprintf(out, "E %s\n", profile->header.events.items[i]);
  output_items(out, add_trace, profile->traces, profile->trace_count, 8192, threads);
}
