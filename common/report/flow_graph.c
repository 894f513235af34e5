#include "report/flow_graph.h"

#include "match/overlap.h"
#include "report/figures.h"
#include "report/flow.h"
#include "report/heat.h"

#include <inttypes.h>

enum { MOST_CALLS_LISTED = 3, CALLEE_WIDTH = 36, TITLE_WIDTH = 120 };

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
    heat_add_name(drawing->out, labels_get(drawing->labels, calls[i].to), CALLEE_WIDTH);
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
  heat_add_node_style(out, share_of(node->heat, (double)drawing->hottest_node));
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
    heat_add_edge_style(drawing->out, share_of(edge->count, (double)hottest));
    text_add_string(drawing->out, "];\n");
  }
}

void flow_graph_add(struct text *out, struct labels *labels, uint32_t function,
                    unsigned most_nodes) {
  struct drawing drawing = {out, labels, &labels->profile->functions[function], most_nodes,
                            function};
  drawing.flow = flow_of(labels->profile, drawing.function);
  size_t left_out = pick_nodes(&drawing);
  text_add_format(out, "subgraph cluster_%u {\n  color=\"#d0d7de\";\n  label=\"", function);
  heat_add_name(out, labels_get(labels, function), TITLE_WIDTH);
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
