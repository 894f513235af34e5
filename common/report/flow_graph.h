/* One function's control flow for Graphviz, with heat on the edges. The nodes are blocks or, in
 * fdata, the stretches of code between the offsets that branches leave and reach. */
#ifndef REPORT_FLOW_GRAPH_H
#define REPORT_FLOW_GRAPH_H
#include "report/labels.h"

/* Adds a cluster to a graph that heat_begin_graph() opened, with the `most_nodes` hottest nodes, or
 * all for 0. Heat is relative to the function's hottest edge. */
void flow_graph_add(struct text *out, struct labels *labels, uint32_t function,
                    unsigned most_nodes);
#endif
