#include "report/heat.h"

#include "report/escape.h"
#include "report/shorten.h"

#include <math.h>

void heat_begin_graph(struct text *out) {
  text_add_string(out, "digraph {\n"
                       "  graph [fontname=\"Helvetica\", nodesep=0.3, ranksep=0.3, labelloc=t];\n"
                       "  node [fontname=\"Helvetica\", fontsize=10, shape=box, height=0.3,\n"
                       "        style=\"filled,rounded\", color=\"#8c959f\"];\n"
                       "  edge [fontname=\"Helvetica\", fontsize=9, arrowsize=0.6];\n");
}

void heat_add_name(struct text *out, const char *label, size_t width) {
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

void heat_add_node_style(struct text *out, double heat) {
  text_add_string(out, ", fillcolor=");
  add_colour(out, heat, 0xF6F8FA, 0xFFAB8A);
}

void heat_add_edge_style(struct text *out, double heat) {
  text_add_string(out, ", color=");
  add_colour(out, heat, 0xA0A8B0, 0xCF222E);
  text_add_format(out, ", penwidth=%.1f, weight=%ld", 1 + 3 * sqrt(heat), 1 + lround(9 * heat));
}
