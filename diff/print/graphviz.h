/* Has Graphviz lay out graphs. It is a program that we start, so nothing else depends on it. */
#ifndef DIFF_GRAPHVIZ_H
#define DIFF_GRAPHVIZ_H
#include "base/text.h"

/* Runs dot once on `source`, which holds `count` graphs, and adds one <svg> element for each to
 * `drawings`. On failure `err` says what to do. */
bool graphviz_draw(const struct text *source, size_t count, string_list *drawings,
                   struct error *err);
#endif
