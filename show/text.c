#include "binary/debug_file.h"
#include "show/formats.h"

#include "io/output.h"
#include "report/annotated_text.h"
#include "report/figures.h"
#include "report/function_text.h"
#include "report/shorten.h"

static void add_fact(struct text *out, const char *name, const char *value) {
  if (!value)
    return;
  text_add_format(out, "%-12s", name);
  text_add_visible(out, value);
  text_add_char(out, '\n');
}

static void add_facts(struct text *out, const char *name, const string_list *values) {
  for (size_t i = 0; i < values->count; i++)
    add_fact(out, i == 0 ? name : "", values->items[i]);
}

static void add_header(struct text *out, const struct view *view) {
  const struct header *header = &view->profile->header;
  text_add_format(out, "%-12s%s", "Format:", format_name(header->format));
  if (header->format != FORMAT_EMPTY)
    text_add_format(out, ", %s", view_unit(view));
  text_add_string(out, header->bolted ? ", from a binary that BOLT had optimised\n" : "\n");
  add_fact(out, "Pass:", view_pass(view));
  add_fact(out, "Binary:", header->binary_name);
  add_fact(out, "Build id:", header->build_id);
  add_facts(out, "Origin:", &header->origins);
  add_facts(out, "Events:", &header->events);
  if (header->format == FORMAT_YAML)
    text_add_format(out, "%-12s%s, blocks in %s order\n",
                    "Hashes:", header->xxh3 ? "xxh3" : "std-hash",
                    header->dfs_order ? "depth-first" : "address");
}

static void add_totals(struct text *out, const struct view *view) {
  const struct profile *profile = view->profile;
  text_add_format(out, "%-12s%s", "Functions:", figure_count(profile->function_count).text);
  if (view->weighted_count < profile->function_count)
    text_add_format(out, ", %s with weight", figure_count(view->weighted_count).text);
  if (profile->weight == 0) {
    text_add_format(out, "\n%-12snone; the profile counts no %s\n", "Weight:", view_unit(view));
    return;
  }
  text_add_format(out, "\n%-12s%s%s %s",
                  "Weight:", profile->weight == UINT64_MAX ? "at least " : "",
                  figure_count(profile->weight).text,
                  profile->header.samples ? "samples" : "branches and calls");
  if (view->mispredictions > 0)
    text_add_format(out, ", %s mispredicted",
                    figure_share(share_of(view->mispredictions, view->total)).text);
  text_add_format(out, "\n%-12s", "Spread:");
  for (int i = 0; i < HEAT_MARKS; i++) {
    text_add_format(out, "%s%u%% in %s", i > 0 ? ", " : "", heat_percents[i],
                    figure_count(view->holders[i]).text);
    if (i == 0)
      text_add_format(out, " function%s", plural(view->holders[i]));
  }
  text_add_char(out, '\n');
}

static void add_arcs(struct text *out, struct view *view, const char *title, const struct arc *arcs,
                     size_t count) {
  if (count == 0)
    return;
  struct arc *sorted = arcs_by_count(arcs, count);
  int width = (int)strlen(figure_count(sorted[0].count).text);
  text_add_format(out, "    %s:\n", title);
  for (size_t i = 0; i < MIN(count, view->top); i++)
    text_add_format(out, "      %*s  %s\n", width, figure_count(sorted[i].count).text,
                    labels_get(&view->labels, sorted[i].function));
  if (count > view->top)
    text_add_format(out, "      and %zu more\n", count - view->top);
  free(sorted);
}

static void add_neighbours(struct text *out, struct view *view, uint32_t index) {
  const struct function *function = &view->profile->functions[index];
  add_arcs(out, view, "callers", function->callers, function->caller_count);
  add_arcs(out, view, "callees", function->callees, function->callee_count);
}

static int column_width(const char *title, uint64_t largest) {
  return (int)MAX(strlen(title), strlen(figure_count(largest).text));
}

static void print_table(FILE *stream, struct text *out, struct view *view) {
  const struct profile *profile = view->profile;
  uint64_t most_exec_count = 0;
  for (size_t i = 0; i < view->shown_count; i++)
    most_exec_count = MAX(most_exec_count, profile->functions[view->shown[i].function].exec_count);
  int weight_width = column_width("weight", view->shown[0].count);
  int exec_count_width = column_width("entries", most_exec_count);
  const char *row = "%6s  %6s  %*s  %*s  ";
  text_add_char(out, '\n');
  text_add_format(out, row, "share", "sum", weight_width, "weight", exec_count_width, "entries");
  text_add_string(out, "function\n");
  /* Whoever asks for a function, or for raw names, gets them whole. */
  bool whole = view->narrowed || view->labels.style == NAME_RAW;
  size_t taken = (size_t)snprintf(NULL, 0, row, "", "", weight_width, "", exec_count_width, "");
  struct short_name *names = view_names(view, whole ? SIZE_MAX : REPORT_WIDTH - taken);
  double sum = 0;
  for (size_t i = 0; i < view->shown_count; i++) {
    uint32_t index = view->shown[i].function;
    const struct function *function = &profile->functions[index];
    double share = share_of(function->weight, view->total);
    sum += share;
    text_add_format(out, row, figure_share(share).text, figure_share(sum).text, weight_width,
                    figure_count(function->weight).text, exec_count_width,
                    figure_count(function->exec_count).text);
    text_add_format(out, "%s\n", names[i].text);
    if (view->narrowed)
      add_neighbours(out, view, index);
    output_drain(stream, out);
  }
  free(names);
  if (view->shown_count < view->matched_count)
    text_add_format(out, "and %s more; --top 0 lists all\n",
                    figure_count(view->matched_count - view->shown_count).text);
}

static void add_hot_lines(struct text *out, struct view *view) {
  enum { LONGEST_PLACE = 40 };
  struct code *code = view->code;
  if (!code->lines) {
    text_add_format(out, "\n%s, so no source lines are known.\n",
                    debug_file_problem(code->locator.binary));
    return;
  }
  struct hot_lines hot = code_hot_lines(code);
  size_t count = MIN(hot.count, view->top);
  const char *unit = view->profile->header.samples ? "samples" : "instructions";
  int count_width = count ? column_width(unit, hot.items[0].count) : 0;
  string_list places = {0};
  struct text cell = {0};
  size_t place_width = 0;
  for (size_t i = 0; i < count; i++) {
    cell.length = 0;
    annotated_add_place(&cell, &hot.items[i].source);
    strings_add(&places, text_string(&cell));
    place_width = MAX(place_width, MIN(label_width(places.items[i]), LONGEST_PLACE));
  }
  if (count > 0)
    text_add_format(out, "\n%6s  %*s  line\n", "share", count_width, unit);
  for (size_t i = 0; i < count; i++) {
    const struct hot_line *line = &hot.items[i];
    const char *text = source_text_line(&code->source_text, line->source.file, line->source.line);
    cell.length = 0;
    if (text)
      text_add_visible(&cell, text);
    else
      text_add_format(&cell, "in %s", labels_get(&view->labels, line->function));
    size_t width = label_width(places.items[i]);
    text_add_format(out, "%6s  %*s  %s%*s  ", figure_share(share_of(line->count, hot.total)).text,
                    count_width, figure_count(line->count).text, places.items[i],
                    (int)(place_width - MIN(width, place_width)), "");
    size_t room = REPORT_WIDTH - 12 - (size_t)count_width - place_width;
    (text ? annotated_add_cut : label_add_within)(out, text_string(&cell), room);
    text_add_char(out, '\n');
  }
  text_free(&cell);
  strings_free(&places);
  free(hot.items);
}

static void print_listings(FILE *stream, struct text *out, struct view *view) {
  struct code *code = view->code;
  for (size_t i = 0; i < view->shown_count; i++) {
    struct annotated_function annotated;
    text_add_format(out, "\nfunction %s\n", labels_get(&view->labels, view->shown[i].function));
    if (annotate(&code->locator, code->lines, view->shown[i].function, &annotated)) {
      annotated_add_text(&annotated, view->labels.style);
      annotated_print(out, &annotated, &view->labels, &code->source_text, view->top);
    } else {
      text_add_format(out, "  %s: %s\n", fit_name(annotated.counts.fit), annotated.counts.reason);
    }
    annotated_free(&annotated);
    output_drain(stream, out);
  }
}

void print_summary(FILE *stream, struct view *view) {
  struct text out = {0};
  add_fact(&out, "File:", view->file);
  add_header(&out, view);
  add_totals(&out, view);
  if (view->shown_count > 0)
    print_table(stream, &out, view);
  if (view->code && view->narrowed)
    print_listings(stream, &out, view);
  else if (view->code)
    add_hot_lines(&out, view);
  output_drain_all(stream, &out);
}

/* An fdata function without records is only called, and its callers' text says so. */
static bool has_text(const struct view *view, uint32_t index) {
  return view->narrowed || profile_has_blocks(view->profile) ||
         view->profile->functions[index].record_count > 0;
}

static void add_other_records(struct text *out, struct view *view) {
  size_t start = out->length;
  text_add_string(out, "\noutside any function\n");
  size_t titled = out->length;
  function_text_add(out, &view->labels, NO_FUNCTION);
  if (out->length == titled)
    out->length = start;
}

void print_dump(FILE *stream, struct view *view) {
  struct text out = {0};
  add_header(&out, view);
  bool *shown = view_shown_set(view);
  for (uint32_t f = 0; f < view->profile->function_count; f++) {
    if (!shown[f] || !has_text(view, f))
      continue;
    text_add_format(&out, "\nfunction %s\n", labels_get(&view->labels, f));
    if (view->narrowed)
      add_neighbours(&out, view, f);
    function_text_add(&out, &view->labels, f);
    output_drain(stream, &out);
  }
  if (!view->narrowed && view->shown_count == view->matched_count)
    add_other_records(&out, view);
  free(shown);
  output_drain_all(stream, &out);
}
