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
  json_end(&writer);
}
