/* Graphs for Graphviz: the calls among the hottest functions, or each function's control flow.
 * Colour and width show heat, from 0 to 1, relative to the hottest of its kind in the graph. */
#include "show/formats.h"

#include "io/output.h"
#include "report/escape.h"
#include "report/figures.h"
#include "report/flow.h"

#include <inttypes.h>
#include <math.h>

/* Graphviz needs minutes for much more than this many blocks. */
enum { MOST_BLOCKS = 200 };
enum { MOST_CALLS_LISTED = 3, CALLEE_WIDTH = 36, NAME_WIDTH = 60, TITLE_WIDTH = 120 };

static void add_name(struct text *out, const char *label, size_t width) {
  struct text cut = {0};
  label_add_within(&cut, label, width);
  escape_dot(out, text_string(&cut));
  text_free(&cut);
}

/* The square root keeps lukewarm code apart from cold code. */
static void add_colour(struct text *out, double heat, uint32_t cold, uint32_t hot) {
  double part = sqrt(heat);
  text_add_string(out, "\"#");
  for (int shift = 16; shift >= 0; shift -= 8)
    text_add_format(out, "%02lx",
                    lround((cold >> shift & 255) * (1 - part) + (hot >> shift & 255) * part));
  text_add_char(out, '"');
}

static void add_node_style(struct text *out, double heat) {
  text_add_string(out, ", fillcolor=");
  add_colour(out, heat, 0xF6F8FA, 0xFFAB8A);
}

static void add_edge_style(struct text *out, double heat) {
  text_add_string(out, ", color=");
  add_colour(out, heat, 0xA0A8B0, 0xCF222E);
  text_add_format(out, ", penwidth=%.1f, weight=%ld", 1 + 3 * sqrt(heat), 1 + lround(9 * heat));
}

struct drawing {
  struct text *out;
  struct labels *labels;
  const struct function *function;
  unsigned most_nodes;
  uint32_t index; /* Of the function. It keeps the nodes of several clusters apart. */
  struct flow flow;
  bool *drawn; /* For each node. */
  uint64_t hottest_node;
};

static int compare_hottest_first(const void *a, const void *b) {
  const struct flow_node *x = a, *y = b;
  return x->heat != y->heat ? COMPARE(y->heat, x->heat) : COMPARE(x->key, y->key);
}

/* Picks the entry and what ran. Returns how many nodes that ran are left out. */
static size_t pick_nodes(struct drawing *drawing) {
  size_t count = drawing->flow.nodes.count, left_out = 0, most = drawing->most_nodes;
  struct flow_node *ranked = allocate(count, sizeof *ranked);
  for (size_t n = 0; n < count; n++)
    ranked[n] = (struct flow_node){n, drawing->flow.nodes.items[n].heat};
  sort(ranked + 1, count - 1, sizeof *ranked, compare_hottest_first);
  drawing->drawn = allocate(count, sizeof *drawing->drawn);
  for (size_t n = 0; n < count && (n == 0 || ranked[n].heat > 0); n++) {
    drawing->drawn[ranked[n].key] = most == 0 || n < most;
    left_out += !drawing->drawn[ranked[n].key];
    drawing->hottest_node = MAX(drawing->hottest_node, ranked[n].heat);
  }
  free(ranked);
  return left_out;
}

static int compare_busiest_first(const void *a, const void *b) {
  const struct flow_edge *x = a, *y = b;
  return x->count != y->count ? COMPARE(y->count, x->count) : COMPARE(x->to, y->to);
}

static void add_calls(struct drawing *drawing, struct flow_edge *calls, size_t count) {
  sort(calls, count, sizeof *calls, compare_busiest_first);
  for (size_t i = 0; i < MIN(count, MOST_CALLS_LISTED); i++) {
    text_add_string(drawing->out, "\\ncalls ");
    add_name(drawing->out, labels_get(drawing->labels, calls[i].to), CALLEE_WIDTH);
    text_add_format(drawing->out, ": %s", figure_count(calls[i].count).text);
  }
  if (count > MOST_CALLS_LISTED)
    text_add_format(drawing->out, "\\nand %zu more", count - MOST_CALLS_LISTED);
}

static void add_node(struct drawing *drawing, size_t index, size_t first_call, size_t end_call) {
  const struct flow_node *node = &drawing->flow.nodes.items[index];
  struct text *out = drawing->out;
  text_add_format(out, "  f%un%zu [label=\"", drawing->index, index);
  const char *prefix = flow_key_prefix(drawing->labels->profile, drawing->function);
  text_add_format(out, *prefix == '+' ? "%s%" PRIx64 : "%s%" PRIu64, prefix, node->key);
  text_add_format(out, ": %s", figure_count(node->heat).text);
  if (first_call < end_call)
    add_calls(drawing, &drawing->flow.calls.items[first_call], end_call - first_call);
  text_add_char(out, '"');
  add_node_style(out, share_of(node->heat, (double)drawing->hottest_node));
  text_add_string(out, "];\n");
}

static void add_nodes(struct drawing *drawing) {
  const flow_edges *calls = &drawing->flow.calls;
  for (size_t n = 0, end_call = 0, previous = 0; n < drawing->flow.nodes.count; n++) {
    size_t first_call = end_call;
    while (end_call < calls->count && calls->items[end_call].from == n)
      end_call++;
    if (!drawing->drawn[n])
      continue;
    add_node(drawing, n, first_call, end_call);
    /* Samples have no edges, and would be laid out in one wide row. */
    if (n > 0 && drawing->flow.edges.count == 0)
      text_add_format(drawing->out, "  f%un%zu -> f%un%zu [style=invis];\n", drawing->index,
                      previous, drawing->index, n);
    previous = n;
  }
}

static void add_edges(struct drawing *drawing) {
  const flow_edges *edges = &drawing->flow.edges;
  uint64_t hottest = 0;
  for (size_t i = 0; i < edges->count; i++)
    hottest = MAX(hottest, edges->items[i].count);
  for (size_t i = 0; i < edges->count; i++) {
    const struct flow_edge *edge = &edges->items[i];
    if (!drawing->drawn[edge->from] || !drawing->drawn[edge->to])
      continue;
    text_add_format(drawing->out, "  f%un%u -> f%un%u [", drawing->index, edge->from,
                    drawing->index, edge->to);
    if (edge->count > 0)
      text_add_format(drawing->out, "label=\" %s\"", figure_count(edge->count).text);
    else
      text_add_string(drawing->out, "style=dashed");
    add_edge_style(drawing->out, share_of(edge->count, (double)hottest));
    text_add_string(drawing->out, "];\n");
  }
}

/* A cluster with the `most_nodes` hottest nodes, or all for 0. */
static void add_flow(struct text *out, struct labels *labels, uint32_t function,
                     unsigned most_nodes) {
  struct drawing drawing = {out, labels, &labels->profile->functions[function], most_nodes,
                            function};
  drawing.flow = flow_of(labels->profile, drawing.function);
  size_t left_out = pick_nodes(&drawing);
  text_add_format(out, "subgraph cluster_%u {\n  color=\"#d0d7de\";\n  label=\"", function);
  add_name(out, labels_get(labels, function), TITLE_WIDTH);
  text_add_string(out, "\";\n");
  add_nodes(&drawing);
  add_edges(&drawing);
  if (left_out > 0)
    text_add_format(
        out, "  f%unote [label=\"%zu colder block%s not drawn\", shape=plain, style=\"\"];\n",
        function, left_out, plural(left_out));
  text_add_string(out, "}\n");
  free(drawing.drawn);
  flow_free(&drawing.flow);
}

static void print_flows(FILE *stream, struct text *out, struct view *view) {
  unsigned most_nodes = view->top == SIZE_MAX ? 0 : MOST_BLOCKS;
  for (size_t i = 0; i < view->shown_count; i++) {
    add_flow(out, &view->labels, view->shown[i].function, most_nodes);
    output_drain(stream, out);
  }
}

static void add_function(struct text *out, struct view *view, struct arc shown) {
  text_add_format(out, "  f%u [label=\"", shown.function);
  add_name(out, labels_get(&view->labels, shown.function), NAME_WIDTH);
  text_add_format(out, "\\n%s\"", figure_share(share_of(shown.count, view->total)).text);
  add_node_style(out, share_of(shown.count, (double)view->shown[0].count));
  text_add_string(out, "];\n");
}

static uint64_t busiest_call(const struct view *view, const bool *shown) {
  uint64_t busiest = 0;
  for (size_t i = 0; i < view->shown_count; i++) {
    const struct function *caller = &view->profile->functions[view->shown[i].function];
    for (uint32_t c = 0; c < caller->callee_count; c++)
      if (shown[caller->callees[c].function])
        busiest = MAX(busiest, caller->callees[c].count);
  }
  return busiest;
}

static void print_calls(FILE *stream, struct text *out, struct view *view) {
  bool *shown = view_shown_set(view);
  uint64_t busiest = busiest_call(view, shown);
  text_add_string(out, "  rankdir=LR;\n");
  for (size_t i = 0; i < view->shown_count; i++) {
    add_function(out, view, view->shown[i]);
    const struct function *caller = &view->profile->functions[view->shown[i].function];
    for (uint32_t c = 0; c < caller->callee_count; c++) {
      struct arc call = caller->callees[c];
      if (!shown[call.function])
        continue;
      text_add_format(out, "  f%u -> f%u [label=\"%s\"", view->shown[i].function, call.function,
                      figure_count(call.count).text);
      add_edge_style(out, share_of(call.count, (double)busiest));
      text_add_string(out, "];\n");
    }
    output_drain(stream, out);
  }
  free(shown);
}

void print_dot(FILE *stream, struct view *view) {
  struct text out = {0};
  text_add_string(&out, "digraph {\n"
                        "  graph [fontname=\"Helvetica\", nodesep=0.3, ranksep=0.3, labelloc=t];\n"
                        "  node [fontname=\"Helvetica\", fontsize=10, shape=box, height=0.3,\n"
                        "        style=\"filled,rounded\", color=\"#8c959f\"];\n"
                        "  edge [fontname=\"Helvetica\", fontsize=9, arrowsize=0.6];\n");
  if (view->narrowed || view->dump)
    print_flows(stream, &out, view);
  else
    print_calls(stream, &out, view);
  text_add_string(&out, "}\n");
  output_drain_all(stream, &out);
}
