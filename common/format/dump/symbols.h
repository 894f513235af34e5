/* Rewrites the symbols in a dump's text so that they stay the same from build to build. */
#ifndef FORMAT_DUMP_SYMBOLS_H
#define FORMAT_DUMP_SYMBOLS_H
#include "format/dump/graph.h"

/* Adds `symbol` without its address or the numbers of a local or a clone. A block's label becomes
 * LISTING_LABEL and its id; returns true for that. */
bool dump_add_symbol(struct text *out, const struct dump_graph *graph, struct line symbol);
/* Consumes and adds `rest` up to its next annotation, " # ", with each symbol rewritten. True if
 * one was a block's label. */
bool dump_add_operands(struct text *out, const struct dump_graph *graph, struct line *rest);
#endif
