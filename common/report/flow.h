/* One function's control flow in the same terms for every format. */
#ifndef REPORT_FLOW_H
#define REPORT_FLOW_H
#include "model/profile.h"

struct flow_node {
  uint64_t key;  /* A block's id, or the offset at which a stretch of code starts. */
  uint64_t heat; /* The least number of times that it ran, or its samples. */
};

/* From the node `from` to a node or, for a call, to a function. */
struct flow_edge {
  uint32_t from, to;
  uint64_t count;
};

typedef ARRAY(struct flow_edge) flow_edges;

struct flow {
  ARRAY(struct flow_node) nodes; /* By key. */
  flow_edges edges, calls;       /* By source, then target, each pair once. */
};

struct flow flow_of(const struct profile *profile, const struct function *function);
/* The last node whose key is at most `key`. */
uint32_t flow_node_at(const struct flow *flow, uint64_t key);
/* What a node's key is written after: ".L", "block " or, before hex digits, "+0x". */
const char *flow_key_prefix(const struct profile *profile, const struct function *function);
void flow_free(struct flow *flow);
#endif
