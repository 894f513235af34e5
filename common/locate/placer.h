/* What laying records and laying blocks over a graph have in common. Private to this folder. */
#ifndef LOCATE_PLACER_H
#define LOCATE_PLACER_H
#include "locate/function_counts.h"

/* Sets the verdict and its reason, and returns false. */
bool counts_stale(struct function_counts *counts, const char *format, ...) PRINTF_LIKE(2);
/* Adds to the edge between two blocks. Like BOLT it also takes a way through one block that a
 * conditional branch falls into. False if there is neither. */
bool counts_add_edge(struct function_counts *counts, uint32_t from, uint32_t to,
                     struct edge_count count);
/* The instruction at `offset`; otherwise CFG_NONE, with the verdict set. */
uint32_t counts_instruction_at(struct function_counts *counts, uint64_t offset);

/* Each adds entries, edges, calls and samples. False, with the verdict set, if they do not fit. */
bool place_records(const struct locator *locator, uint32_t function,
                   struct function_counts *counts);
bool place_blocks(const struct locator *locator, uint32_t function, struct function_counts *counts);
#endif
