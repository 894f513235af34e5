#include "report/flow.h"

#include "base/count.h"
#include "model/listing.h"

static void add_node(struct flow *flow, uint64_t key) {
  *ARRAY_PUSH(flow->nodes) = (struct flow_node){key};
}

static int compare_nodes(const void *a, const void *b) {
  return COMPARE(((const struct flow_node *)a)->key, ((const struct flow_node *)b)->key);
}

static void fold_nodes(void *first, const void *repeat) {
  (void)first, (void)repeat;
}

static void settle_nodes(struct flow *flow) {
  flow->nodes.count = sort_and_fold(flow->nodes.items, flow->nodes.count, sizeof *flow->nodes.items,
                                    compare_nodes, fold_nodes);
}

uint32_t flow_node_at(const struct flow *flow, uint64_t key) {
  size_t low = 0, high = flow->nodes.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (flow->nodes.items[middle].key <= key)
      low = middle;
    else
      high = middle;
  }
  return (uint32_t)low;
}

static void add_heat(struct flow *flow, uint32_t node, uint64_t count) {
  flow->nodes.items[node].heat = count_add(flow->nodes.items[node].heat, count);
}

static void add_edge(flow_edges *edges, uint32_t from, uint32_t to, uint64_t count) {
  *ARRAY_PUSH(*edges) = (struct flow_edge){from, to, count};
}

static void read_blocks(struct flow *flow, const struct function *function) {
  for (uint32_t b = 0; b < function->block_count; b++) {
    add_node(flow, function->blocks[b].id);
    for (uint32_t i = 0; i < function->blocks[b].successor_count; i++)
      add_node(flow, function->blocks[b].successors[i].target);
  }
  settle_nodes(flow);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    uint32_t node = flow_node_at(flow, block->id);
    add_heat(flow, node, count_add(block->exec, block->samples));
    for (uint32_t i = 0; i < block->successor_count; i++)
      add_edge(&flow->edges, node, flow_node_at(flow, block->successors[i].target),
               block->successors[i].count);
    for (uint32_t i = 0; i < block->call_count; i++)
      add_edge(&flow->calls, node, block->calls[i].callee, block->calls[i].count);
  }
}

static bool stays_inside(const struct record *record) {
  return record->from == record->to && record->to_offset != 0;
}

static void read_records(struct flow *flow, const struct profile *profile,
                         const struct function *function) {
  for (size_t i = 0; i < function->record_count; i++) {
    if (profile->header.samples)
      add_node(flow, function->records[i].from_offset);
    else if (stays_inside(&function->records[i]))
      add_node(flow, function->records[i].to_offset);
  }
  settle_nodes(flow);
  add_heat(flow, 0, function->exec_count);
  for (size_t i = 0; i < function->record_count; i++) {
    const struct record *record = &function->records[i];
    uint32_t node = flow_node_at(flow, record->from_offset);
    if (profile->header.samples)
      add_heat(flow, node, record->count);
    else if (stays_inside(record))
      add_edge(&flow->edges, node, flow_node_at(flow, record->to_offset), record->count);
    else if (record_is_call(profile, record))
      add_edge(&flow->calls, node, profile->symbols[record->to].function, record->count);
  }
}

static int compare_edges(const void *a, const void *b) {
  const struct flow_edge *x = a, *y = b;
  return x->from != y->from ? COMPARE(x->from, y->from) : COMPARE(x->to, y->to);
}

static void add_edge_counts(void *first, const void *repeat) {
  struct flow_edge *sum = first;
  sum->count = count_add(sum->count, ((const struct flow_edge *)repeat)->count);
}

static void fold_edges(flow_edges *list) {
  list->count =
      sort_and_fold(list->items, list->count, sizeof *list->items, compare_edges, add_edge_counts);
}

static void spread_heat(struct flow *flow) {
  /* The entry count already holds the edges into the first block. */
  for (size_t i = 0; i < flow->edges.count; i++)
    if (flow->edges.items[i].to != 0)
      add_heat(flow, flow->edges.items[i].to, flow->edges.items[i].count);
  for (size_t i = 0; i < flow->edges.count; i++) {
    const struct flow_edge *edge = &flow->edges.items[i];
    struct flow_node *from = &flow->nodes.items[edge->from], *to = &flow->nodes.items[edge->to];
    from->heat = MAX(from->heat, edge->count);
    to->heat = MAX(to->heat, edge->count);
  }
  for (size_t i = 0; i < flow->calls.count; i++) {
    struct flow_node *node = &flow->nodes.items[flow->calls.items[i].from];
    if (node->heat == 0)
      node->heat = flow->calls.items[i].count;
  }
}

struct flow flow_of(const struct profile *profile, const struct function *function) {
  struct flow flow = {0};
  add_node(&flow, 0);
  if (function->listing || profile_has_blocks(profile))
    read_blocks(&flow, function);
  else
    read_records(&flow, profile, function);
  fold_edges(&flow.edges);
  fold_edges(&flow.calls);
  spread_heat(&flow);
  return flow;
}

const char *flow_key_prefix(const struct profile *profile, const struct function *function) {
  return function->listing ? LISTING_LABEL : profile_has_blocks(profile) ? "block " : "+0x";
}

void flow_free(struct flow *flow) {
  free(flow->nodes.items);
  free(flow->edges.items);
  free(flow->calls.items);
}
