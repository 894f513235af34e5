/* Who calls whom, in a profile of any format. */
#ifndef MODEL_CALL_GRAPH_H
#define MODEL_CALL_GRAPH_H
#include "model/profile.h"

/* Fills each function's `callees` and `callers`.
 * Merging does not need the graph, so loading leaves it out. */
void call_graph_build(struct profile *profile);
#endif
