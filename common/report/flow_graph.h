/* One function's control flow for Graphviz, with heat on the edges. The nodes are blocks or, in
 * fdata, the stretches of code between the offsets that branches leave and reach. */
#ifndef REPORT_FLOW_GRAPH_H
#define REPORT_FLOW_GRAPH_H
#include "report/labels.h"

struct flow_style {
  unsigned most_nodes; /* Only this many of the hottest are drawn, with a note; 0 draws all. */
  /* NULL, or a flag for each of the function's `blocks`, by position: those set are outlined. */
  const bool *marked;
  bool titled; /* Put the function's name above the graph. */
  bool nested; /* Add a cluster for a graph that heat_begin_graph() opened, not a whole graph. */
};

/* Adds one whole `digraph`. Heat is relative to the function's hottest edge, so that profiles of
 * different lengths look alike. */
void flow_graph_add(struct text *out, struct labels *labels, uint32_t function,
                    const struct flow_style *style);
#endif
