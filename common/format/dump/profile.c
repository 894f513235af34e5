#include "format/dump/profile.h"

#include "base/count.h"
#include "model/listing.h"

static uint32_t symbol_for(struct dump_profile *dumps, struct line name) {
  uint32_t symbol =
      names_intern(&dumps->symbols, name.text, function_name_length(name.text, name.length));
  ARRAY_EXTEND(dumps->owners, (size_t)symbol + 1);
  return symbol;
}

static void claim_symbol(struct dump_profile *dumps, struct line symbol, const char *owner) {
  uint32_t number = symbol_for(dumps, symbol);
  dumps->owners.items[number] = owner;
}

static bool read_field(struct dump_profile *dumps, struct function *function, enum dump_kind kind,
                       struct line line, struct error *err) {
  uint64_t number = 0;
  switch (kind) {
  case DUMP_ALIAS:
    consume_words(&line, "All names : ");
    claim_symbol(dumps, line, function->name);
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
  block->calls[block->call_count++] = (struct call){call.offset, symbol_for(dumps, call.callee), 0,
                                                    call.count, call.mispredictions};
}

static void add_capped(uint64_t *sum, uint64_t count) {
  *sum = MIN(*sum + count, COUNT_MAX);
}

static int compare_successors(const void *a, const void *b) {
  return COMPARE(((const struct successor *)a)->target, ((const struct successor *)b)->target);
}

static void fold_successors(struct block *block) {
  struct successor *list = block->successors;
  sort(list, block->successor_count, sizeof *list, compare_successors);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < block->successor_count; i++) {
    if (kept == 0 || list[kept - 1].target != list[i].target) {
      list[kept++] = list[i];
      continue;
    }
    add_capped(&list[kept - 1].count, list[i].count);
    add_capped(&list[kept - 1].mispredictions, list[i].mispredictions);
  }
  block->successor_count = kept;
}

static void fill_edges(struct dump_profile *dumps, uint32_t index, struct block *block) {
  const struct dump_block *source = &dumps->graph.blocks.items[index];
  const struct dump_code *code = &dumps->listing.code.items[index];
  const struct dump_edge *edges = dumps->graph.edges.items;
  uint32_t end = source->first_edge + source->edge_count, stubs = 0;
  for (uint32_t e = source->first_edge; e < end; e++)
    stubs += is_tail_call_stub(dumps, edges[e].target);
  block->successors = arena_allocate(&dumps->arena, source->edge_count, sizeof(struct successor));
  block->calls = arena_allocate(&dumps->arena, code->call_count + stubs, sizeof(struct call));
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
  fold_successors(block);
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
  function->blocks = arena_allocate(&dumps->arena, function->block_count, sizeof(struct block));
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
      !dump_listing_write(&dumps->listing, lines, &dumps->graph, file, err))
    return false;
  struct function function = {arena_copy(&dumps->arena, name.text, name.length),
                              .hash = dumps->listing.hash};
  claim_symbol(dumps, name, function.name);
  for (size_t i = 0; i < lines->list.count && lines->list.items[i].kind < DUMP_LABEL; i++)
    if (!read_field(dumps, &function, lines->list.items[i].kind, dump_line_text(lines, i), err))
      return error_locate(err, file, lines->list.items[i].number);
  fill_blocks(dumps, &function);
  const struct text *text = &dumps->listing.text;
  struct listing *listing = arena_allocate(&dumps->arena, 1, sizeof *listing);
  *listing = (struct listing){arena_copy(&dumps->arena, text->bytes, text->length), text->length,
                              arena_copy_string(&dumps->arena, pass)};
  function.listing = listing;
  *ARRAY_PUSH(dumps->functions) = function;
  return true;
}

bool dump_profile_is_sampled(const struct dump_profile *dumps) {
  return dumps->counts_inner_blocks && dumps->edge_weight == 0;
}

/* `callees` has the function for each symbol. */
static void link_calls(struct block *block, const uint32_t *callees) {
  struct call *list = block->calls;
  for (uint32_t i = 0; i < block->call_count; i++)
    list[i].callee = callees[list[i].callee];
  sort(list, block->call_count, sizeof *list, call_compare);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < block->call_count; i++) {
    if (kept == 0 || call_compare(&list[kept - 1], &list[i]) != 0) {
      list[kept++] = list[i];
      continue;
    }
    add_capped(&list[kept - 1].count, list[i].count);
    add_capped(&list[kept - 1].mispredictions, list[i].mispredictions);
  }
  block->call_count = kept;
}

static int compare_functions(const void *a, const void *b) {
  return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

void dump_profile_finish(struct dump_profile *dumps, struct profile *profile) {
  size_t count = dumps->functions.count;
  sort(dumps->functions.items, count, sizeof(struct function), compare_functions);
  profile->functions =
      (void *)arena_copy(&dumps->arena, dumps->functions.items, count * sizeof(struct function));
  profile->function_count = (uint32_t)count;
  uint32_t *callees = allocate(dumps->owners.count, sizeof *callees);
  for (size_t s = 0; s < dumps->owners.count; s++)
    callees[s] =
        dumps->owners.items[s] ? profile_find(profile, dumps->owners.items[s]) : NO_FUNCTION;
  for (size_t f = 0; f < count; f++) {
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++) {
      struct block *block = &profile->functions[f].blocks[b];
      link_calls(block, callees);
      if (!profile->header.samples)
        block->samples = 0;
    }
  }
  free(callees);
  arena_free(&profile->arena);
  profile->arena = dumps->arena;
  dumps->arena = (struct arena){0};
  profile_measure(profile);
}

void dump_profile_free(struct dump_profile *dumps) {
  free(dumps->functions.items);
  arena_free(&dumps->arena);
  names_free(&dumps->symbols);
  free(dumps->owners.items);
  dump_graph_free(&dumps->graph);
  dump_listing_free(&dumps->listing);
  *dumps = (struct dump_profile){0};
}
