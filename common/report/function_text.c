#include "report/function_text.h"

#include "model/listing.h"

static void add_number(struct text *out, const char *before, uint64_t number) {
  text_add_string(out, before);
  text_add_decimal(out, number);
}

static void add_offset(struct text *out, const char *before, uint64_t offset) {
  text_add_string(out, before);
  text_add_string(out, "+0x");
  text_add_hex(out, offset, false);
}

static void end_with_counts(struct text *out, uint64_t count, uint64_t mispredictions) {
  add_number(out, ": ", count);
  if (mispredictions > 0)
    add_number(out, ", mispredicted ", mispredictions);
  text_add_char(out, '\n');
}

static void add_block(struct text *out, struct labels *labels, const struct block *block) {
  add_number(out, "  block ", block->id);
  add_number(out, ": instructions ", block->instructions);
  if (block->exec > 0)
    add_number(out, ", entered ", block->exec);
  if (block->samples > 0)
    add_number(out, ", samples ", block->samples);
  text_add_char(out, '\n');
  for (uint32_t i = 0; i < block->call_count; i++) {
    const struct call *call = &block->calls[i];
    add_offset(out, "    ", call->offset);
    text_add_string(out, " calls ");
    text_add_string(out, labels_get(labels, call->callee));
    if (call->disc > 0)
      add_number(out, " at entry ", call->disc);
    end_with_counts(out, call->count, call->mispredictions);
  }
  for (uint32_t i = 0; i < block->successor_count; i++) {
    add_number(out, "    -> block ", block->successors[i].target);
    end_with_counts(out, block->successors[i].count, block->successors[i].mispredictions);
  }
}

static void add_blocks(struct text *out, struct labels *labels, const struct function *function) {
  add_number(out, "  blocks ", function->nblocks);
  text_add_string(out, ", hash 0x");
  text_add_hex(out, function->hash, true);
  add_number(out, "\n  entered ", function->exec_count);
  if (function->extern_count > 0)
    add_number(out, ", from outside ", function->extern_count);
  text_add_char(out, '\n');
  for (uint32_t b = 0; b < function->block_count; b++)
    add_block(out, labels, &function->blocks[b]);
}

static void add_symbol(struct text *out, struct labels *labels, uint32_t index) {
  const struct symbol *symbol = &labels->profile->symbols[index];
  if (symbol->function != NO_FUNCTION) {
    text_add_string(out, labels_get(labels, symbol->function));
    return;
  }
  char *spelling = allocated(strndup(symbol->spelling, symbol->length));
  text_add_visible(out, spelling);
  free(spelling);
}

static void add_record(struct text *out, struct labels *labels, const struct record *record) {
  const struct symbol *from = &labels->profile->symbols[record->from];
  text_add_string(out, "  ");
  if (from->function == NO_FUNCTION)
    add_symbol(out, labels, record->from);
  add_offset(out, "", record->from_offset);
  bool accesses_memory = from->kind >= SYMBOL_ADDRESS;
  if (accesses_memory || !labels->profile->header.samples) {
    bool calls = record_callee(labels->profile, record) != NO_FUNCTION;
    text_add_string(out, accesses_memory ? " accesses " : calls ? " calls " : " -> ");
    if (calls || record->to != record->from || from->function == NO_FUNCTION)
      add_symbol(out, labels, record->to);
    if (!calls)
      add_offset(out, "", record->to_offset);
  }
  end_with_counts(out, record->count, record->mispredictions);
}

void listing_text_add(struct text *out, const struct listing *listing) {
  struct text odd = {0};
  for (const char *at = listing->text; *at;) {
    const char *start = at;
    while ((*at >= ' ' && *at <= '~') || *at == '\n' || *at == '\t')
      at++;
    text_add(out, start, (size_t)(at - start));
    size_t length = strcspn(at, "\t\n");
    odd.length = 0;
    text_add(&odd, at, length);
    text_add_visible(out, text_string(&odd));
    at += length;
  }
  text_free(&odd);
}

void function_text_add(struct text *out, struct labels *labels, uint32_t index) {
  const struct profile *profile = labels->profile;
  if (index == NO_FUNCTION) {
    for (size_t i = 0; i < profile->record_count; i++)
      if (profile->symbols[profile->records[i].from].function == NO_FUNCTION)
        add_record(out, labels, &profile->records[i]);
    return;
  }
  const struct function *function = &profile->functions[index];
  if (function->listing)
    listing_text_add(out, function->listing);
  else if (profile_has_blocks(profile))
    add_blocks(out, labels, function);
  for (size_t i = 0; i < function->record_count; i++)
    add_record(out, labels, &function->records[i]);
}
