#include "report/annotated.h"

#include "base/count.h"
#include "binary/describe.h"

static void add_counts(struct annotated_function *annotated, bool samples) {
  const struct function_counts *counts = &annotated->counts;
  const struct cfg *cfg = counts->cfg;
  for (uint32_t b = 0; b < cfg->block_count; b++) {
    const struct cfg_block *block = &cfg->blocks[b];
    for (uint32_t i = block->first_instruction;
         i < block->first_instruction + block->instruction_count; i++) {
      uint64_t *count = &annotated->instructions[i].count;
      if (counts->samples)
        *count = counts->samples[i];
      else if (samples) /* YAML has them only by block. */
        *count = i == block->first_instruction ? counts->blocks[b] : 0;
      else
        *count = cfg->instructions[i].kind == INSTRUCTION_NOP ? 0 : counts->blocks[b];
    }
  }
}

static void add_transfers(struct annotated_function *annotated) {
  const struct function_counts *counts = &annotated->counts;
  const struct cfg *cfg = counts->cfg;
  for (uint32_t e = 0; e < cfg->edge_count; e++) {
    uint32_t i = cfg_instruction_at(cfg, cfg->edges[e].source);
    struct annotated_instruction *source = &annotated->instructions[i];
    if (source->edge_count++ == 0)
      source->first_edge = e;
    /* A jump after a conditional branch, in the same block, runs only if that is not taken. */
    if (e > 0 && cfg->edges[e - 1].from == cfg->edges[e].from &&
        cfg->edges[e - 1].source != cfg->edges[e].source && !counts->samples)
      source->count = counts->edges[e].count;
  }
  for (uint32_t c = 0; c < counts->calls.count; c++) {
    struct annotated_instruction *caller =
        &annotated->instructions[counts->calls.items[c].instruction];
    if (caller->call_count++ == 0)
      caller->first_call = c;
  }
}

bool annotate(const struct locator *locator, struct source_lines *lines, uint32_t function,
              struct annotated_function *annotated) {
  *annotated = (struct annotated_function){function};
  if (!locate_function(locator, function, &annotated->counts))
    return false;
  const struct cfg *cfg = annotated->counts.cfg;
  annotated->instructions = allocate(cfg->instruction_count, sizeof *annotated->instructions);
  add_counts(annotated, locator->profile->header.samples);
  add_transfers(annotated);
  for (uint32_t i = 0; i < cfg->instruction_count && lines; i++) {
    struct source_line found;
    if (source_lines_find(lines, cfg->address + cfg->instructions[i].offset, &found) &&
        found.line > 0)
      annotated->instructions[i].source = found;
  }
  return true;
}

void annotated_add_text(struct annotated_function *annotated, enum name_style style) {
  const struct cfg *cfg = annotated->counts.cfg;
  struct instruction_shape *shapes = allocate(cfg->instruction_count, sizeof *shapes);
  struct text all = {0}, one = {0};
  cfg_shapes(cfg, shapes);
  cfg_instruction_text(cfg, 0, cfg->instruction_count, &all);
  const char *line = text_string(&all);
  for (uint32_t i = 0; i < cfg->instruction_count; i++) {
    const char *end = strchrnul(line, '\n'), *name = shapes[i].symbol;
    const char *place = name ? memmem(line, (size_t)(end - line), name, strlen(name)) : NULL;
    one.length = 0;
    if (place) {
      text_add(&one, line, (size_t)(place - line));
      demangle_add(&one, name, style);
      line = place + strlen(name);
    }
    text_add(&one, line, (size_t)(end - line));
    annotated->instructions[i].text = arena_copy(&annotated->arena, one.bytes, one.length);
    line = end + (*end == '\n');
  }
  text_free(&all);
  text_free(&one);
  free(shapes);
}

uint64_t annotated_transfers(const struct annotated_function *annotated, uint32_t instruction) {
  const struct annotated_instruction *own = &annotated->instructions[instruction];
  uint64_t sum = 0;
  for (uint32_t e = 0; e < own->edge_count; e++)
    sum = count_add(sum, annotated->counts.edges[own->first_edge + e].count);
  for (uint32_t c = 0; c < own->call_count; c++)
    sum = count_add(sum, annotated->counts.calls.items[own->first_call + c].count);
  return sum;
}

void annotated_free(struct annotated_function *annotated) {
  function_counts_free(&annotated->counts);
  free(annotated->instructions);
  arena_free(&annotated->arena);
}
