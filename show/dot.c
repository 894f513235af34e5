#include "show/formats.h"

#include "io/output.h"
#include "report/figures.h"
#include "report/flow_graph.h"
#include "report/heat.h"

/* Graphviz needs minutes for much more than this many blocks. */
enum { MOST_BLOCKS = 200, NAME_WIDTH = 60 };

static void print_flows(FILE *stream, struct text *out, struct view *view) {
  unsigned most_nodes = view->top == SIZE_MAX ? 0 : MOST_BLOCKS;
  for (size_t i = 0; i < view->shown_count; i++) {
    flow_graph_add(out, &view->labels, view->shown[i].function, most_nodes);
    output_drain(stream, out);
  }
}

static void add_function(struct text *out, struct view *view, struct arc shown) {
  text_add_format(out, "  f%u [label=\"", shown.function);
  heat_add_name(out, labels_get(&view->labels, shown.function), NAME_WIDTH);
  text_add_format(out, "\\n%s\"", figure_share(share_of(shown.count, view->total)).text);
  heat_add_node_style(out, share_of(shown.count, (double)view->shown[0].count));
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
      heat_add_edge_style(out, share_of(call.count, (double)busiest));
      text_add_string(out, "];\n");
    }
    output_drain(stream, out);
  }
  free(shown);
}

void print_dot(FILE *stream, struct view *view) {
  struct text out = {0};
  heat_begin_graph(&out);
  if (view->narrowed || view->dump)
    print_flows(stream, &out, view);
  else
    print_calls(stream, &out, view);
  text_add_string(&out, "}\n");
  output_drain_all(stream, &out);
}
