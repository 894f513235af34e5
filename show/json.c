#include "show/formats.h"

#include "report/function_text.h"
#include "report/json.h"

static json_object *arcs_value(const struct profile *profile, const struct arc *arcs,
                               size_t count) {
  struct arc *sorted = arcs_by_count(arcs, count);
  json_object *list = json_list();
  for (size_t i = 0; i < count; i++) {
    json_object *arc = json_map();
    json_put(arc, "name", json_text(profile->functions[sorted[i].function].name));
    json_put(arc, "count", json_count(sorted[i].count));
    json_push(list, arc);
  }
  free(sorted);
  return list;
}

static json_object *text_value(struct view *view, uint32_t index) {
  struct text text = {0};
  function_text_add(&text, &view->labels, index);
  json_object *value = json_text(text_string(&text));
  text_free(&text);
  return value;
}

static void put_source(json_object *map, const struct source_line *source) {
  json_put(map, "file", json_text(source->file));
  json_put(map, "line", source->file ? json_count(source->line) : NULL);
}

static json_object *transfer_value(const char *key, json_object *target, uint64_t count,
                                   uint64_t mispredictions) {
  json_object *map = json_map();
  json_put(map, key, target);
  json_put(map, "count", json_count(count));
  json_put(map, "mispredictions", json_count(mispredictions));
  return map;
}

static json_object *instruction_value(const struct profile *profile,
                                      const struct annotated_function *annotated, uint32_t index) {
  const struct annotated_instruction *own = &annotated->instructions[index];
  json_object *map = json_map(), *calls = json_list();
  json_put(map, "offset", json_count(annotated->counts.cfg->instructions[index].offset));
  json_put(map, "text", json_text(own->text));
  json_put(map, "count", json_count(own->count));
  put_source(map, &own->source);
  for (uint32_t c = own->first_call; c < own->first_call + own->call_count; c++) {
    const struct call_count *call = &annotated->counts.calls.items[c];
    const char *name = call->callee == NO_FUNCTION ? NULL : profile->functions[call->callee].name;
    json_push(calls, transfer_value("name", json_text(name), call->count, call->mispredictions));
  }
  json_put(map, "calls", calls);
  return map;
}

static json_object *block_value(const struct profile *profile,
                                const struct annotated_function *annotated, uint32_t index) {
  const struct function_counts *counts = &annotated->counts;
  const struct cfg_block *block = &counts->cfg->blocks[index];
  json_object *map = json_map(), *instructions = json_list(), *successors = json_list();
  for (uint32_t i = 0; i < block->instruction_count; i++)
    json_push(instructions, instruction_value(profile, annotated, block->first_instruction + i));
  for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++)
    json_push(successors, transfer_value("block", json_count(counts->cfg->edges[e].to),
                                         counts->edges[e].count, counts->edges[e].mispredictions));
  json_put(map, "offset", json_count(block->offset));
  json_put(map, "count", json_count(counts->blocks[index]));
  json_put(map, "instructions", instructions);
  json_put(map, "successors", successors);
  return map;
}

static json_object *code_value(const struct view *view, uint32_t index) {
  struct annotated_function annotated;
  bool fits = annotate(&view->code->locator, view->code->lines, index, &annotated);
  const struct cfg *cfg = annotated.counts.cfg;
  json_object *map = json_map(), *blocks = fits ? json_list() : NULL;
  if (fits)
    annotated_add_text(&annotated, NAME_RAW);
  for (uint32_t b = 0; fits && b < cfg->block_count; b++)
    json_push(blocks, block_value(view->profile, &annotated, b));
  json_put(map, "fit", json_text(fit_name(annotated.counts.fit)));
  json_put(map, "reason", json_text(fits ? NULL : annotated.counts.reason));
  json_put(map, "address", json_hash(cfg ? cfg->address : 0));
  json_put(map, "blocks", blocks);
  annotated_free(&annotated);
  return map;
}

static void write_lines(struct json_writer *writer, const struct view *view) {
  struct hot_lines hot = code_hot_lines(view->code);
  json_list_begin(writer, "lines");
  for (size_t i = 0; i < MIN(hot.count, view->top); i++) {
    json_object *map = json_map();
    put_source(map, &hot.items[i].source);
    json_put(map, "count", json_count(hot.items[i].count));
    json_put(map, "share", json_number(share_of(hot.items[i].count, hot.total)));
    json_put(map, "function", json_text(view->profile->functions[hot.items[i].function].name));
    json_list_item(writer, map);
  }
  json_list_end(writer);
  free(hot.items);
}

static json_object *function_value(struct view *view, uint32_t index) {
  const struct profile *profile = view->profile;
  const struct function *function = &profile->functions[index];
  json_object *map = json_map();
  json_put(map, "name", json_text(function->name));
  json_put(map, "weight", json_count(function->weight));
  json_put(map, "share",
           profile->weight ? json_number(share_of(function->weight, view->total)) : NULL);
  json_put(map, "entries", json_count(function->exec_count));
  json_put(map, "blocks", profile_has_blocks(profile) ? json_count(function->nblocks) : NULL);
  json_put(map, "hash", json_hash(function->hash));
  if (view->narrowed) {
    json_put(map, "callers", arcs_value(profile, function->callers, function->caller_count));
    json_put(map, "callees", arcs_value(profile, function->callees, function->callee_count));
  }
  if (view->narrowed && view->code)
    json_put(map, "code", code_value(view, index));
  if (view->dump)
    json_put(map, "text", text_value(view, index));
  return map;
}

static json_object *spread_value(const struct view *view) {
  json_object *list = json_list();
  for (int i = 0; i < HEAT_MARKS; i++) {
    json_object *mark = json_map();
    json_put(mark, "percent", json_count(heat_percents[i]));
    json_put(mark, "functions", view->profile->weight ? json_count(view->holders[i]) : NULL);
    json_push(list, mark);
  }
  return list;
}

void print_json(FILE *stream, struct view *view) {
  const struct profile *profile = view->profile;
  const struct header *header = &profile->header;
  struct json_writer writer = json_begin(stream);
  json_member(&writer, "file", json_text(view->file));
  json_member(&writer, "format", json_format(header->format));
  json_member(&writer, "unit", json_text(view_unit(view)));
  json_member(&writer, "pass", json_text(view_pass(view)));
  json_member(&writer, "binary", json_text(header->binary_name));
  json_member(&writer, "build_id", json_text(header->build_id));
  json_member(&writer, "bolted", json_flag(header->bolted));
  json_member(&writer, "origins", json_texts(&header->origins));
  json_member(&writer, "events", json_texts(&header->events));
  json_member(&writer, "function_count", json_count(profile->function_count));
  json_member(&writer, "weight", json_count(profile->weight));
  json_member(&writer, "mispredictions", json_count(view->mispredictions));
  json_member(&writer, "spread", spread_value(view));
  json_list_begin(&writer, "functions");
  for (size_t i = 0; i < view->shown_count; i++)
    json_list_item(&writer, function_value(view, view->shown[i].function));
  json_list_end(&writer);
  if (view->code && !view->narrowed)
    write_lines(&writer, view);
  json_end(&writer);
}
