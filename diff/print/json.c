#include "report/json.h"
#include "diff/print/print.h"
#include "diff/print/unified.h"

static json_object *json_name(const struct review *review, enum side side, uint32_t function) {
  const struct profile *profile = review->matching.profiles[side];
  return function == NO_FUNCTION ? NULL : json_text(profile->functions[function].name);
}

/* "FILE:LINE", with the file's whole path. */
static json_object *json_source(const struct review *review, uint32_t function, uint64_t offset) {
  struct source_line line = binaries_source(review->binaries, NEW, function, offset);
  struct text text = {0};
  if (line.file)
    text_add_format(&text, "%s:%u", line.file, line.line);
  json_object *value = line.file ? json_text(text_string(&text)) : NULL;
  text_free(&text);
  return value;
}

static json_object *json_code_changed(enum code_verdict code) {
  return code == CODE_UNKNOWN ? NULL : json_flag(code == CODE_CHANGED);
}

static json_object *json_side(const struct review *review, enum side side) {
  const struct profile *profile = review->matching.profiles[side];
  json_object *map = json_map();
  json_put(map, "file", json_text(review->settings->sides[side].title));
  json_put(map, "format", json_format(profile->header.format));
  json_put(map, "build_id", json_text(profile->header.build_id));
  json_put(map, "functions", json_count(profile->function_count));
  json_put(map, "changed_share", json_number(review->changed.shares[side]));
  json_put(map, "unpaired_share", json_number(review->unpaired[side].shares[side]));
  json_put(map, "uncompared_share", json_number(review->uncompared[side]));
  return map;
}

static json_object *json_change(const struct review *review, const struct change *change) {
  static const char *const trends[] = {"steady", "became-hot", "went-cold",
                                       "grew",   "shrank",     "diluted"};
  json_object *map = json_map();
  json_put(map, "old", json_name(review, OLD, change->functions[OLD]));
  json_put(map, "new", json_name(review, NEW, change->functions[NEW]));
  json_put(map, "match", json_text(match_kind_name(change->match)));
  json_put(map, "code_changed", json_code_changed(change->code));
  json_put(map, "old_share", json_number(change->shares[OLD]));
  json_put(map, "new_share", json_number(change->shares[NEW]));
  json_put(map, "old_weight", json_count(change->weights[OLD]));
  json_put(map, "new_weight", json_count(change->weights[NEW]));
  json_put(map, "edge_overlap", json_number(change->edge_overlap));
  json_put(map, "trend", review->mixes_kinds ? NULL : json_text(trends[change->trend]));
  if (review->binaries->sides[NEW].binary)
    json_put(map, "source", json_source(review, change->functions[NEW], 0));
  bool is_new = change->functions[NEW] != NO_FUNCTION;
  json_put(map, "still_valid", is_new ? json_flag(change->still_valid) : NULL);
  json_put(map, "covered", is_new ? json_flag(change->covered) : NULL);
  return map;
}

static json_object *json_target(const struct review *review, const struct edge *edge) {
  return edge->kind == EDGE_CALL ? json_name(review, edge->callee.side, edge->callee.function)
                                 : json_count(edge->target);
}

static void write_flips(struct json_writer *writer, const struct review *review, const char *key,
                        enum edge_kind kind) {
  json_list_begin(writer, key);
  for (size_t i = 0; i < review->flips.count; i++) {
    const struct branch_flip *flip = &review->flips.items[i];
    if (flip->main_edges[NEW].kind != kind)
      continue;
    json_object *map = json_map();
    json_put(map, "function", json_name(review, NEW, flip->function));
    json_put(map, profile_has_blocks(review->matching.profiles[NEW]) ? "block" : "offset",
             json_count(flip->main_edges[NEW].source));
    json_put(map, "old_target", json_target(review, &flip->main_edges[OLD]));
    json_put(map, "new_target", json_target(review, &flip->main_edges[NEW]));
    if (flip->offsets.known)
      json_put(map, "source", json_source(review, flip->function, flip->offsets.site));
    for (enum side side = OLD; side < SIDES && flip->offsets.known && kind == EDGE_BRANCH; side++)
      json_put(map, side == OLD ? "old_target_source" : "new_target_source",
               json_source(review, flip->function, flip->offsets.targets[side]));
    json_put(map, "old_odds", json_number(branch_flip_odds(flip, OLD)));
    json_put(map, "new_odds", json_number(branch_flip_odds(flip, NEW)));
    json_put(map, "share", json_number(flip->heat));
    json_list_item(writer, map);
  }
  json_list_end(writer);
}

static void write_missed(struct json_writer *writer, const struct review *review) {
  change_list missed = review_missed(review);
  json_list_begin(writer, "missed");
  for (size_t i = 0; i < missed.count; i++) {
    json_object *map = json_map();
    json_put(map, "function", json_name(review, NEW, missed.items[i]->functions[NEW]));
    json_put(map, "share", json_number(missed.items[i]->shares[NEW]));
    json_list_item(writer, map);
  }
  json_list_end(writer);
  free(missed.items);
}

static void write_functions(struct json_writer *writer, struct summary *summary) {
  const struct review *review = summary->words.review;
  struct text patch = {0};
  json_list_begin(writer, "functions");
  for (size_t i = 0; i < review->changes.count && !ferror(writer->stream); i++) {
    const struct change *change = &review->changes.items[i];
    if (!change->selected)
      continue;
    json_object *map = json_change(review, change);
    if (review->settings->unified)
      json_put(map, "diff",
               unified_diff(&patch, &summary->words, change, false) ? json_text(text_string(&patch))
                                                                    : NULL);
    json_list_item(writer, map);
  }
  json_list_end(writer);
  text_free(&patch);
}

void print_json(FILE *stream, struct summary *summary) {
  const struct review *review = summary->words.review;
  struct json_writer writer = json_begin(stream);
  json_member(&writer, "old", json_side(review, OLD));
  json_member(&writer, "new", json_side(review, NEW));
  json_member(&writer, "verdict", json_text(summary->verdict));
  json_member(&writer, "refresh",
              review->refresh == REFRESH_UNKNOWN ? NULL : json_flag(review->refresh != REFRESH_NO));
  json_member(&writer, "still_valid", json_number(review->still_valid));
  json_member(&writer, "still_valid_is_bound", json_flag(review->still_valid_is_bound));
  json_member(&writer, "coverage", json_number(review->coverage));
  json_member(&writer, "notes", json_texts(&summary->notes));
  json_member(&writer, "differs", json_flag(review->differs));
  json_member(&writer, "code_changed", json_code_changed(review->code));
  json_member(&writer, "changed_share_is_bound", json_flag(review->changed_is_bound));
  json_member(&writer, "workload_changed",
              review->workload == WORKLOAD_UNKNOWN
                  ? NULL
                  : json_flag(review->workload == WORKLOAD_DIFFERENT));
  json_object *overlap = json_map();
  json_put(overlap, "functions", json_number(review->function_overlap));
  json_put(overlap, "edges", json_number(review->edge_overlap));
  json_member(&writer, "overlap", overlap);
  write_flips(&writer, review, "flipped_branches", EDGE_BRANCH);
  write_flips(&writer, review, "retargeted_calls", EDGE_CALL);
  write_missed(&writer, review);
  write_functions(&writer, summary);
  json_end(&writer);
}
