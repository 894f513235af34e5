#include "report/located.h"

#include "binary/describe.h"
#include "report/annotated_text.h"

#include <inttypes.h>
#include <stdio.h>

struct writer {
  const struct located_context *context;
  struct annotated_function annotated;
  struct arena *arena;
  struct instruction_shape *shapes;
  struct text text;
  ARRAY(struct listing_instruction) instructions;
  struct source_line last_line;
  const char *last_source; /* The words for `last_line`. */
};

static const char *word_source(struct writer *w, struct source_line line) {
  if (!line.file)
    return NULL;
  if (line.file != w->last_line.file || line.line != w->last_line.line) {
    struct text words = {0};
    annotated_add_place(&words, &line);
    const char *text =
        w->context->texts ? source_text_line(w->context->texts, line.file, line.line) : NULL;
    if (text)
      text_add_format(&words, "  %s", text);
    w->last_source = arena_copy_string(w->arena, text_string(&words));
    w->last_line = line;
    text_free(&words);
  }
  return w->last_source;
}

/* The address of data without a name moves with every build, and would fill a diff. */
static void add_without_address(struct text *out, const char *text,
                                const struct instruction_shape *shape) {
  for (unsigned i = 0; i < shape->operand_count && !shape->symbol; i++) {
    if (shape->operands[i].kind != OPERAND_ADDRESS)
      continue;
    char hex[24];
    int length = snprintf(hex, sizeof hex, "0x%" PRIx64, (uint64_t)shape->operands[i].value);
    const char *found = strstr(text, hex);
    if (found) {
      text_add(out, text, (size_t)(found - text));
      text_add_string(out, "DATA");
      text = found + length;
    }
  }
  text_add_string(out, text);
}

static void add_instruction(struct writer *w, uint32_t block, uint32_t index) {
  const struct annotated_instruction *own = &w->annotated.instructions[index];
  const struct function_counts *counts = &w->annotated.counts;
  *ARRAY_PUSH(w->instructions) =
      (struct listing_instruction){(uint32_t)w->text.length, block, word_source(w, own->source)};
  text_add_string(&w->text, "    ");
  add_without_address(&w->text, own->text, &w->shapes[index]);
  if (counts->samples && own->count > 0)
    text_add_format(&w->text, " # Samples: %" PRIu64, own->count);
  text_add_char(&w->text, '\n');
  for (uint32_t c = own->first_call; c < own->first_call + own->call_count; c++)
    text_add_format(&w->text, "        { %s: %" PRIu64 " }\n",
                    labels_get(w->context->labels, counts->calls.items[c].callee),
                    counts->calls.items[c].count);
}

static void add_block(struct writer *w, uint32_t b) {
  const struct function_counts *counts = &w->annotated.counts;
  const struct cfg *cfg = counts->cfg;
  const struct cfg_block *block = &cfg->blocks[b];
  text_add_format(&w->text, LISTING_LABEL "%" PRIu32 ":\n", b);
  if (counts->blocks[b] > 0)
    text_add_format(&w->text, "  %s : %" PRIu64 "\n",
                    w->context->locator->profile->header.samples ? "Samples" : "Exec Count",
                    counts->blocks[b]);
  for (uint32_t i = 0; i < block->instruction_count; i++)
    if (cfg->instructions[block->first_instruction + i].kind != INSTRUCTION_NOP)
      add_instruction(w, b, block->first_instruction + i);
  const char *gap = "  Successors: ";
  for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++) {
    if (counts->edges[e].count == 0)
      continue;
    text_add_format(&w->text, "%s" LISTING_LABEL "%" PRIu32 " (count: %" PRIu64 ")", gap,
                    cfg->edges[e].to, counts->edges[e].count);
    gap = ", ";
  }
  if (*gap == ',')
    text_add_char(&w->text, '\n');
}

static struct block *make_blocks(const struct function_counts *counts, struct arena *arena) {
  const struct cfg *cfg = counts->cfg;
  struct block *blocks = arena_allocate(arena, cfg->block_count, sizeof *blocks);
  struct successor *successors = arena_allocate(arena, cfg->edge_count, sizeof *successors);
  struct call *calls = arena_allocate(arena, counts->calls.count, sizeof *calls);
  for (uint32_t b = 0; b < cfg->block_count; b++)
    blocks[b] = (struct block){b, cfg->blocks[b].instruction_count, .exec = counts->blocks[b],
                               .successors = successors + cfg->blocks[b].first_edge,
                               .successor_count = cfg->blocks[b].edge_count};
  for (uint32_t e = 0; e < cfg->edge_count; e++) {
    uint32_t to = cfg->edges[e].to;
    successors[e] = (struct successor){to, counts->edges[e].count};
    /* As in YAML, `exec` keeps only what does not come by an edge. */
    blocks[to].exec -= to == 0 ? 0 : MIN(blocks[to].exec, counts->edges[e].count);
  }
  for (size_t c = 0; c < counts->calls.count; c++) {
    const struct call_count *call = &counts->calls.items[c];
    uint32_t offset = cfg->instructions[call->instruction].offset;
    uint32_t b = cfg_block_containing(cfg, offset);
    calls[c] = (struct call){offset - cfg->blocks[b].offset, call->callee, 0, call->count};
    if (blocks[b].call_count++ == 0)
      blocks[b].calls = &calls[c];
  }
  return blocks;
}

const struct function *located_function(struct located_function *located,
                                        const struct located_context *context, uint32_t function) {
  *located = (struct located_function){0};
  struct writer w = {context, .arena = &located->arena};
  if (!context->locator || function == NO_FUNCTION)
    return NULL;
  bool fits = annotate(context->locator, context->lines, function, &w.annotated);
  if (fits) {
    annotated_add_text(&w.annotated, context->labels->style);
    const struct cfg *cfg = w.annotated.counts.cfg;
    w.shapes = allocate(cfg->instruction_count, sizeof *w.shapes);
    cfg_shapes(cfg, w.shapes);
    uint32_t count = cfg->block_count;
    for (uint32_t b = 0; b < count; b++)
      add_block(&w, b);
    struct listing *listing = arena_allocate(w.arena, 1, sizeof *listing);
    *listing = (struct listing){
        arena_copy_string(w.arena, text_string(&w.text)), w.text.length,
        .instructions = (void *)arena_copy(w.arena, w.instructions.items,
                                           w.instructions.count * sizeof *w.instructions.items),
        .instruction_count = w.instructions.count};
    located->function = (struct function){.nblocks = count,
                                          .block_count = count,
                                          .blocks = make_blocks(&w.annotated.counts, w.arena),
                                          .listing = listing};
  }
  annotated_free(&w.annotated);
  free(w.shapes);
  text_free(&w.text);
  free(w.instructions.items);
  return fits ? &located->function : NULL;
}
