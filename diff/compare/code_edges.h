/* The edges of two paired functions, compared on the graphs of their binaries. */
#ifndef DIFF_CODE_EDGES_H
#define DIFF_CODE_EDGES_H
#include "diff/compare/binaries.h"
#include "match/overlap_edges.h"

/* Like edges_compare(), for profiles of any two formats; places are offsets in the new function.
 * False if there is no graph, if the counts do not fit it, or if the blocks would have to be paired
 * anew and on one side none has `least_counts`. `comparison` must be zero. */
bool code_edges_compare(struct edge_comparison *comparison, const struct binaries *binaries,
                        const struct matching *matching, const uint32_t functions[SIDES],
                        const uint64_t least_counts[SIDES]);
#endif
