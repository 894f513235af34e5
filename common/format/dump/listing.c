#include "format/dump/listing.h"

#include "base/count.h"
#include "format/dump/symbols.h"

struct shown_edge {
  uint32_t id, position;
  struct line note;
};

struct writer {
  struct dump_listing *listing;
  struct text *out;
  const struct dump_graph *graph;
  struct arena *arena;
  uint32_t started; /* Blocks so far. */
  /* The edges of these blocks wait, so that the CFI lines of padding come before them. */
  uint32_t first_waiting;
  ARRAY(struct shown_edge) edges;
  string_list details;
};

/* What was added since `start` is code, not a count. */
static void hash_since(struct writer *w, size_t start) {
  w->listing->hash =
      XXH3_64bits_withSeed(w->out->bytes + start, w->out->length - start, w->listing->hash);
}

static void add_line(struct text *out, struct line line) {
  text_add(out, line.text, line.length);
}

static void add_code(struct writer *w, const char *indent, struct line line) {
  size_t start = w->out->length;
  text_add_string(w->out, indent);
  dump_add_operands(w->out, w->graph, &line);
  add_line(w->out, line);
  hash_since(w, start);
}

static void add_label(struct writer *w, uint32_t id) {
  size_t start = w->out->length;
  text_add_string(w->out, LISTING_LABEL);
  text_add_decimal(w->out, id);
  hash_since(w, start);
}

static int compare_shown_edges(const void *a, const void *b) {
  const struct shown_edge *x = a, *y = b;
  return x->id != y->id ? COMPARE(x->id, y->id) : COMPARE(x->position, y->position);
}

static void add_edges(struct writer *w, const struct dump_block *block, bool thrown) {
  w->edges.count = 0;
  for (uint32_t i = 0; i < block->edge_count; i++) {
    const struct dump_edge *edge = &w->graph->edges.items[block->first_edge + i];
    if (edge->thrown == thrown)
      *ARRAY_PUSH(w->edges) =
          (struct shown_edge){w->graph->blocks.items[edge->target].shown_id, i, edge->note};
  }
  /* Of two successors the first is taken. BOLT sorts longer lists by count. */
  if (w->edges.count > 2)
    sort(w->edges.items, w->edges.count, sizeof *w->edges.items, compare_shown_edges);
  for (size_t i = 0; i < w->edges.count; i++) {
    text_add_string(w->out, i > 0 ? ", " : thrown ? "  Landing Pads: " : "  Successors: ");
    add_label(w, w->edges.items[i].id);
    if (w->edges.items[i].note.length > 0)
      text_add_char(w->out, ' ');
    add_line(w->out, w->edges.items[i].note);
  }
  if (w->edges.count > 0)
    text_add_char(w->out, '\n');
}

static void add_waiting_edges(struct writer *w) {
  for (; w->first_waiting < w->started; w->first_waiting++) {
    const struct dump_block *block = &w->graph->blocks.items[w->first_waiting];
    if (!block->is_padding) {
      add_edges(w, block, false);
      add_edges(w, block, true);
    } else if (block->edge_count > 0) {
      /* Sampling can give padding a count of its own, which no other line tells. */
      const struct dump_edge *edge = &w->graph->edges.items[block->first_edge];
      if (edge->count == block->inflow)
        continue;
      text_add_string(w->out, "  Padding: ");
      add_line(w->out, edge->note);
      text_add_char(w->out, '\n');
    }
  }
}

static void start_block(struct writer *w, struct line line) {
  const struct dump_block *block = &w->graph->blocks.items[w->started];
  w->listing->code.items[w->started].first_call = (uint32_t)w->listing->calls.count;
  if (!block->is_padding) {
    add_waiting_edges(w);
    add_label(w, block->id);
    consume_until(&line, "align");
    uint64_t alignment = 1;
    if (consume_words(&line, "align : ") && consume_count(&line, &alignment) && alignment != 1) {
      size_t start = w->out->length;
      text_add_string(w->out, " (align : ");
      text_add_decimal(w->out, alignment);
      text_add_char(w->out, ')');
      hash_since(w, start);
    }
    text_add_string(w->out, ":\n");
  }
  w->started++;
}

static struct dump_code *current_code(struct writer *w) {
  return &w->listing->code.items[w->started - 1];
}

static void add_call(struct writer *w, struct line callee, uint64_t count, uint64_t misses) {
  struct dump_code *code = current_code(w);
  code->call_count++;
  *ARRAY_PUSH(w->listing->calls) =
      (struct dump_call){code->last_offset - code->offset, callee, count, misses};
}

enum annotation { IS_CODE, IS_NOISE, IS_JUMP_TABLE, IS_CALL_COUNT, IS_CALL_MISSES, IS_COUNT };

static enum annotation classify_annotation(struct line text) {
  static const struct {
    const char *words;
    enum annotation kind;
  } rules[] = {
      {"Offset :", IS_NOISE},       {"Count :", IS_CALL_COUNT},
      {"Size :", IS_NOISE},         {"JTIndexReg :", IS_NOISE},
      {"debug line", IS_NOISE},     {"Relocs :", IS_NOISE},
      {"JUMPTABLE", IS_JUMP_TABLE}, {"CTCTakenCount :", IS_CALL_COUNT},
      {"CallProfile :", IS_COUNT},  {"CTCMispredCount :", IS_CALL_MISSES},
      {"DoICP :", IS_COUNT},        {"MemoryAccessProfile :", IS_COUNT},
  };
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (consume_words(&text, rules[i].words))
      return rules[i].kind;
  return IS_CODE;
}

/* Keeps "FILE:LINE" of an annotation "debug line FILE:LINE:COLUMN". */
static void keep_source_line(struct writer *w, struct line rest) {
  if (!consume_words(&rest, "debug line ") || w->listing->instructions.count == 0)
    return;
  const char *file = rest.text;
  consume_until(&rest, ":");
  uint64_t line;
  if (consume_words(&rest, ":") && consume_count(&rest, &line) && line > 0)
    w->listing->instructions.items[w->listing->instructions.count - 1].source =
        arena_copy(w->arena, file, (size_t)(rest.text - file));
}

/* A count on a branch to a label belongs to an edge, not to a call. */
static bool add_annotations(struct writer *w, struct line rest, bool may_call, struct error *err) {
  uint64_t count = 0, misses = 0;
  while (consume_words(&rest, " # ")) {
    struct line text = consume_until(&rest, " # ");
    enum annotation kind = classify_annotation(text);
    if ((kind == IS_CALL_COUNT || kind == IS_CALL_MISSES) &&
        !dump_field_count(text, kind == IS_CALL_COUNT ? &count : &misses, err))
      return false;
    if (kind == IS_CODE || kind == IS_JUMP_TABLE) {
      add_code(w, " # ", kind == IS_CODE ? text : consume_symbol(&text));
    } else if (kind != IS_NOISE) {
      text_add_string(w->out, " # ");
      add_line(w->out, text);
    } else {
      keep_source_line(w, text);
    }
  }
  if (may_call && count > 0)
    add_call(w, current_code(w)->last_operand, count, misses);
  return true;
}

/* Consumes the offset that starts an instruction's line. */
static void count_instruction(struct dump_code *code, struct line *rest) {
  struct line digits = consume_until(rest, ":");
  consume_words(rest, ": ");
  uint64_t offset = 0;
  parse_digits(digits.text, digits.length, 16, &offset);
  code->last_offset = (uint32_t)offset;
  if (code->instructions++ == 0)
    code->offset = code->last_offset;
}

static bool add_instruction(struct writer *w, struct line rest, struct error *err) {
  struct dump_code *code = current_code(w);
  count_instruction(code, &rest);
  size_t start = w->out->length;
  *ARRAY_PUSH(w->listing->instructions) =
      (struct listing_instruction){(uint32_t)start, w->graph->blocks.items[w->started - 1].id};
  struct line mnemonic = consume_until(&rest, " "), operand = {rest.text, 0};
  text_add_string(w->out, "    ");
  add_line(w->out, mnemonic);
  bool names_block = false;
  if (rest.length > 0 && !line_starts_with(rest, " # ")) {
    consume_bytes(&rest, 1);
    text_add_char(w->out, '\t');
    operand = rest;
    names_block = dump_add_operands(w->out, w->graph, &rest);
  }
  code->last_operand = consume_symbol(&operand);
  uint64_t bits = hash_bytes(mnemonic.text, mnemonic.length);
  code->mnemonics |= (uint64_t)1 << bits % 64 | (uint64_t)1 << bits / 64 % 64;
  uint64_t whole = names_block ? bits : hash_bytes(w->out->bytes + start, w->out->length - start);
  code->hash = code->hash * 31 + whole;
  hash_since(w, start);
  bool ok = add_annotations(w, rest, !names_block, err);
  text_add_char(w->out, '\n');
  return ok;
}

/* "{ callee: 34 (0 misses) }," or, for memory, "{ table + 0x4: 3 }". The instruction's other
 * annotations may follow the last. */
static bool collect_detail(struct writer *w, struct line line, struct error *err) {
  struct line annotated = line, rest = consume_until(&annotated, "} #");
  consume_words(&rest, "{ ");
  const char *colon = memrchr(rest.text, ':', rest.length);
  struct line name = consume_bytes(&rest, colon ? (size_t)(colon - rest.text) : 0), counts = rest;
  uint64_t count = 0, misses = 0;
  bool ok = consume_words(&rest, ": ") && consume_count(&rest, &count);
  bool is_call = ok && consume_words(&rest, " (");
  if (!ok || (is_call && !(consume_count(&rest, &misses) && consume_words(&rest, " misses)"))))
    return error_set(err, "expected '{ NAME: N (N misses) }', found '%.*s'", QUOTED(line));
  if (consume_words(&annotated, "} # "))
    keep_source_line(w, consume_until(&annotated, " # "));
  struct text detail = {0};
  if (is_call) {
    add_call(w, name, count, misses);
    dump_add_symbol(&detail, w->graph, name);
  } else {
    dump_add_operands(&detail, w->graph, &name);
  }
  text_add(&detail, counts.text, counts.length - rest.length);
  strings_add(&w->details, text_string(&detail));
  text_free(&detail);
  return true;
}

/* BOLT prints them in the order of the profile's lines. */
static void add_details(struct writer *w) {
  sort(w->details.items, w->details.count, sizeof *w->details.items, compare_strings);
  for (size_t i = 0; i < w->details.count; i++)
    text_add_format(w->out, "        { %s }\n", w->details.items[i]);
  strings_free(&w->details);
}

/* "Jump table NAME for function F at 0x402008 with a total count of 86:" */
static void add_jump_table(struct writer *w, struct line rest) {
  add_line(w->out, consume_until(&rest, "table "));
  consume_words(&rest, "table ");
  text_add_string(w->out, "table ");
  dump_add_symbol(w->out, w->graph, consume_until(&rest, " for function "));
  consume_until(&rest, " with a total count");
  add_line(w->out, rest);
}

/* "0x0008 : LABEL", and perhaps " : MISSES/COUNT". */
static void add_jump_target(struct writer *w, struct line line) {
  struct line counts = dump_field_value(line);
  consume_until(&counts, " : ");
  add_code(w, "  ", (struct line){line.text, line.length - counts.length});
  add_line(w->out, counts);
}

static void add_field(struct writer *w, enum dump_kind kind, struct line line) {
  struct line value = dump_field_value(line), key = line_trim(consume_until(&line, ":"));
  text_add_format(w->out, "  %-12.*s: ", (int)key.length, key.text);
  value.length = function_name_length(value.text, value.length);
  if (kind == DUMP_FIELD)
    add_code(w, "", value);
  else
    add_line(w->out, value);
}

static bool add_any_line(struct writer *w, enum dump_kind kind, struct line line,
                         struct error *err) {
  if (kind != DUMP_DETAIL && w->details.count > 0)
    add_details(w);
  if (kind > DUMP_LANDING_PADS)
    add_waiting_edges(w);
  switch (kind) {
  case DUMP_INSTRUCTION:
    return add_instruction(w, line, err);
  case DUMP_DETAIL:
    return collect_detail(w, line, err);
  case DUMP_NOP:
    count_instruction(current_code(w), &line);
    return true;
  case DUMP_LABEL:
    start_block(w, line);
    return true;
  case DUMP_BLOCK_COUNT:
    if (w->graph->blocks.items[w->started - 1].is_padding)
      return true;
    text_add_string(w->out, "  Exec Count : ");
    add_line(w->out, dump_field_value(line));
    break;
  case DUMP_CFI:
    consume_until(&line, "; ");
    consume_words(&line, "; ");
    add_code(w, "    !CFI\t", line);
    break;
  case DUMP_EXEC_COUNT:
  case DUMP_ACCURACY:
  case DUMP_FIELD:
    add_field(w, kind, line);
    break;
  case DUMP_JUMP_TABLE:
    add_jump_table(w, line);
    break;
  case DUMP_JUMP_TARGET:
    add_jump_target(w, line);
    break;
  case DUMP_ENTRY_MARK:
  case DUMP_OTHER:
    add_code(w, "  ", line);
    break;
  default:
    return true;
  }
  text_add_char(w->out, '\n');
  return true;
}

bool dump_listing_write(struct dump_listing *listing, const struct dump_lines *lines,
                        const struct dump_graph *graph, struct arena *arena, const char *file,
                        struct error *err) {
  listing->text.length = listing->code.count = listing->calls.count = listing->instructions.count =
      0;
  listing->hash = 1;
  ARRAY_EXTEND(listing->code, graph->blocks.count);
  struct writer w = {listing, &listing->text, graph, arena};
  text_reserve(w.out, 0);
  bool ok = true;
  for (size_t i = 0; ok && i < lines->list.count; i++)
    ok = add_any_line(&w, lines->list.items[i].kind, dump_line_text(lines, i), err) ||
         error_locate(err, file, lines->list.items[i].number);
  add_details(&w);
  add_waiting_edges(&w);
  free(w.edges.items);
  return ok;
}

void dump_listing_free(struct dump_listing *listing) {
  text_free(&listing->text);
  free(listing->code.items);
  free(listing->calls.items);
  free(listing->instructions.items);
}
