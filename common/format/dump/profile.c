#include "format/dump/profile.h"

#include "base/count.h"
#include "model/listing.h"

static bool read_field(struct dump_profile *dumps, struct function *function, enum dump_kind kind,
                       struct line line, struct error *err) {
  uint64_t number = 0;
  switch (kind) {
  case DUMP_ALIAS:
    consume_words(&line, "All names : ");
    builder_add_alias(&dumps->builder, line.text, function_name_length(line.text, line.length));
    return true;
  case DUMP_NUMBER:
    if (!dump_field_count(line, &number, err))
      return false;
    function->fid = (uint32_t)number;
    return true;
  case DUMP_EXEC_COUNT:
    return dump_field_count(line, &function->exec_count, err);
  case DUMP_EXTERN_COUNT:
    return dump_field_count(line, &function->extern_count, err);
  default:
    return true;
  }
}

/* BOLT moves each conditional tail call to a block of its own; YAML has it as a call. */
static bool is_tail_call_stub(const struct dump_profile *dumps, uint32_t index) {
  return strncmp(names_text(&dumps->graph.labels, index), ".LTC", 4) == 0 &&
         dumps->listing.code.items[index].instructions == 1 &&
         dumps->graph.blocks.items[index].edge_count == 0;
}

static void add_call(struct dump_profile *dumps, struct block *block, struct dump_call call) {
  dumps->edge_weight = count_add(dumps->edge_weight, call.count);
  uint32_t callee = builder_callee(&dumps->builder, call.callee.text,
                                   function_name_length(call.callee.text, call.callee.length));
  block->calls[block->call_count++] =
      (struct call){call.offset, callee, 0, call.count, call.mispredictions};
}

static void fill_edges(struct dump_profile *dumps, uint32_t index, struct block *block) {
  const struct dump_block *source = &dumps->graph.blocks.items[index];
  const struct dump_code *code = &dumps->listing.code.items[index];
  const struct dump_edge *edges = dumps->graph.edges.items;
  uint32_t end = source->first_edge + source->edge_count, stubs = 0;
  for (uint32_t e = source->first_edge; e < end; e++)
    stubs += is_tail_call_stub(dumps, edges[e].target);
  block->successors =
      arena_allocate(&dumps->builder.arena, source->edge_count, sizeof(struct successor));
  block->calls =
      arena_allocate(&dumps->builder.arena, code->call_count + stubs, sizeof(struct call));
  for (uint32_t i = 0; i < code->call_count && !is_tail_call_stub(dumps, index); i++)
    add_call(dumps, block, dumps->listing.calls.items[code->first_call + i]);
  for (uint32_t e = source->first_edge; e < end; e++) {
    const struct dump_edge *edge = &edges[e];
    if (edge->thrown)
      continue;
    if (!is_tail_call_stub(dumps, edge->target)) {
      dumps->edge_weight = count_add(dumps->edge_weight, edge->count);
      block->successors[block->successor_count++] = (struct successor){
          dumps->graph.blocks.items[edge->target].id, edge->count, edge->mispredictions};
    } else if (edge->count > 0) {
      add_call(dumps, block,
               (struct dump_call){code->last_offset - code->offset,
                                  dumps->listing.code.items[edge->target].last_operand, edge->count,
                                  edge->mispredictions});
    }
  }
}

static uint64_t hash_part(uint64_t value, unsigned bits) {
  return hash_bytes(&value, sizeof value) >> (64 - bits);
}

static void hash_blocks(const struct dump_profile *dumps, struct block *blocks) {
  const struct dump_graph *graph = &dumps->graph;
  const struct dump_code *code = dumps->listing.code.items;
  struct {
    uint64_t before, after;
  } *neighbours = allocate(graph->blocks.count, sizeof *neighbours);
  for (size_t b = 0; b < graph->blocks.count; b++) {
    for (uint32_t i = 0; i < graph->blocks.items[b].edge_count; i++) {
      uint32_t target = graph->edges.items[graph->blocks.items[b].first_edge + i].target;
      neighbours[b].after += code[target].mnemonics;
      neighbours[target].before += code[b].mnemonics;
    }
  }
  for (size_t b = 0; b < graph->blocks.count; b++)
    blocks[graph->blocks.items[b].id].hash =
        (code[b].offset & 0xFFFF) | hash_part(code[b].mnemonics, 16) << 16 |
        hash_part(code[b].hash, 16) << 32 | hash_part(neighbours[b].before, 8) << 48 |
        hash_part(neighbours[b].after, 8) << 56;
  free(neighbours);
}

static void fill_blocks(struct dump_profile *dumps, struct function *function) {
  function->block_count = function->nblocks = (uint32_t)dumps->graph.blocks.count;
  function->blocks =
      arena_allocate(&dumps->builder.arena, function->block_count, sizeof(struct block));
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct dump_block *source = &dumps->graph.blocks.items[b];
    struct block *block = &function->blocks[source->id];
    *block = (struct block){source->id, dumps->listing.code.items[b].instructions,
                            .samples = source->count};
    if (source->is_entry)
      block->exec = b == 0 ? function->exec_count : source->count;
    dumps->counts_inner_blocks |= !source->is_entry && source->count > 0;
    fill_edges(dumps, b, block);
  }
  hash_blocks(dumps, function->blocks);
}

bool dump_profile_add(struct dump_profile *dumps, struct line name, const char *pass,
                      const struct dump_lines *lines, const char *file, struct error *err) {
  if (!dump_graph_read(&dumps->graph, lines, file, err) ||
      !dump_listing_write(&dumps->listing, lines, &dumps->graph, &dumps->builder.arena, file, err))
    return false;
  struct function *function = builder_add_function(&dumps->builder, name.text, name.length);
  function->hash = dumps->listing.hash;
  for (size_t i = 0; i < lines->list.count && lines->list.items[i].kind < DUMP_LABEL; i++)
    if (!read_field(dumps, function, lines->list.items[i].kind, dump_line_text(lines, i), err))
      return error_locate(err, file, lines->list.items[i].number);
  fill_blocks(dumps, function);
  const struct text *text = &dumps->listing.text;
  struct listing *listing = arena_allocate(&dumps->builder.arena, 1, sizeof *listing);
  *listing = (struct listing){arena_copy(&dumps->builder.arena, text->bytes, text->length),
                              text->length, arena_copy_string(&dumps->builder.arena, pass)};
  listing->instruction_count = dumps->listing.instructions.count;
  listing->instructions =
      (void *)arena_copy(&dumps->builder.arena, dumps->listing.instructions.items,
                         listing->instruction_count * sizeof *listing->instructions);
  function->listing = listing;
  return true;
}

bool dump_profile_is_sampled(const struct dump_profile *dumps) {
  return dumps->counts_inner_blocks && dumps->edge_weight == 0;
}

void dump_profile_finish(struct dump_profile *dumps, struct profile *profile) {
  builder_finish(&dumps->builder, profile);
  for (uint32_t f = 0; f < profile->function_count && !profile->header.samples; f++)
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++)
      profile->functions[f].blocks[b].samples = 0;
}

void dump_profile_free(struct dump_profile *dumps) {
  builder_free(&dumps->builder);
  dump_graph_free(&dumps->graph);
  dump_listing_free(&dumps->listing);
  *dumps = (struct dump_profile){0};
}
