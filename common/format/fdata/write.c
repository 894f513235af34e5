#include "format/fdata/fdata.h"

#include "io/output.h"

static inline void add_location(struct text *text, const struct symbol *symbol, uint64_t offset) {
  text_add(text, (char[]){(char)('0' + symbol->kind), ' '}, 2);
  text_add(text, symbol->spelling, symbol->length);
  text_add_char(text, ' ');
  text_add_hex(text, offset, false);
  text_add_char(text, ' ');
}

static void add_headers(struct text *text, const struct header *header) {
  if (header->samples) {
    text_add_string(text, "no_lbr");
    for (size_t i = 0; i < header->events.count; i++)
      text_add_format(text, " %s", header->events.items[i]);
    text_add_char(text, '\n');
  }
  if (header->bolted)
    text_add_string(text, "boltedcollection\n");
}

static void add_record(const void *context, size_t number, struct text *text) {
  const struct profile *profile = context;
  const struct record *record = &profile->records[number];
  const struct symbol *from = &profile->symbols[record->from];
  bool memory = from->kind >= SYMBOL_ADDRESS, branch = !memory && !profile->header.samples;
  /* llvm-bolt rejects a file of headers alone, so they come with the first record. */
  if (number == 0)
    add_headers(text, &profile->header);
  add_location(text, from, record->from_offset);
  if (memory || branch)
    add_location(text, &profile->symbols[record->to], record->to_offset);
  if (branch) {
    text_add_decimal(text, record->mispredictions);
    text_add_char(text, ' ');
  }
  text_add_decimal(text, record->count);
  text_add_char(text, '\n');
}

void fdata_write(const struct profile *profile, FILE *out, unsigned threads) {
  output_items(out, add_record, profile, profile->record_count, 2048, threads);
}
