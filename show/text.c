#include "show/formats.h"

#include "io/output.h"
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

void print_summary(FILE *stream, struct view *view) {
  struct text out = {0};
  add_fact(&out, "File:", view->file);
  add_header(&out, view);
  add_totals(&out, view);
  if (view->shown_count > 0)
    print_table(stream, &out, view);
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
