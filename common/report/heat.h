/* How heat looks in the graphs that we draw. `heat` is from 0 to 1. */
#ifndef REPORT_HEAT_H
#define REPORT_HEAT_H
#include "base/text.h"

/* Opens a `digraph` with the common fonts and shapes. */
void heat_begin_graph(struct text *out);
/* Adds `label`, cut to `width` characters, inside a quoted string. */
void heat_add_name(struct text *out, const char *label, size_t width);
/* Each adds Graphviz attributes, starting with a comma. */
void heat_add_node_style(struct text *out, double heat);
void heat_add_edge_style(struct text *out, double heat);
#endif
