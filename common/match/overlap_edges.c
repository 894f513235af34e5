/* Lists the edges of both functions under the new function's places, and folds the equal ones, so
 * that each edge has an old and a new count. An edge that has no sure place on the other side is
 * counted as uncompared, not as a difference. */
#include "match/overlap_edges.h"

#include "base/count.h"
#include "match/block_match.h"

/* One side's function, while its edges are collected. */
struct collector {
  struct edge_comparison *comparison;
  const struct matching *matching;
  const struct function *functions[SIDES];
  const struct block_matching *blocks; /* NULL if the functions share their block ids. */
  enum side side;
};

bool edges_comparable(const struct matching *matching) {
  const struct header *old = &matching->profiles[OLD]->header;
  const struct header *new = &matching->profiles[NEW]->header;
  return old->format == new->format && old->samples == new->samples &&
         old->dfs_order == new->dfs_order;
}

struct callee edges_callee(const struct matching *matching, enum side side, uint32_t function) {
  if (side == NEW || function == NO_FUNCTION)
    return (struct callee){NEW, function};
  uint32_t partner = matching->partners[OLD][function].function;
  return partner == NO_FUNCTION ? (struct callee){OLD, function} : (struct callee){NEW, partner};
}

void edges_add(struct edge_comparison *comparison, enum side side, struct edge edge, uint64_t count,
               uint64_t mispredictions) {
  if (edge.source == NO_BLOCK || edge.target == NO_BLOCK) {
    comparison->uncompared[side] = count_add(comparison->uncompared[side], count);
  } else if (count > 0 || mispredictions > 0) {
    edge.counts[side] = count;
    edge.mispredictions[side] = mispredictions;
    *ARRAY_PUSH(comparison->edges) = edge;
  }
}

struct place {
  uint32_t id; /* In the new function, or NO_BLOCK. */
  bool guessed;
};

static struct place find_place(const struct collector *collector, uint32_t id) {
  if (!collector->blocks)
    return (struct place){id};
  enum side side = collector->side;
  const struct function *function = collector->functions[side];
  const struct block *block = function_find_block(function, id);
  uint32_t position =
      block ? collector->blocks->partners[side][block - function->blocks] : NO_BLOCK;
  if (position == NO_BLOCK)
    return (struct place){NO_BLOCK};
  const struct block *partner = &collector->functions[side == OLD ? NEW : OLD]->blocks[position];
  bool same = collector->matching->hashes_comparable && block->hash &&
              !((block->hash ^ partner->hash) & (BLOCK_LOOSE | BLOCK_STRONG));
  return (struct place){side == NEW ? id : partner->id, !same};
}

static void collect_block(const struct collector *collector, const struct block *block) {
  struct place source = find_place(collector, block->id);
  struct edge edge = {source.id, .guessed = source.guessed, .callee = {NEW, NO_FUNCTION}};
  if (collector->matching->profiles[collector->side]->header.samples) {
    edge.kind = EDGE_SAMPLES;
    edges_add(collector->comparison, collector->side, edge, block->samples, 0);
    return;
  }
  for (uint32_t i = 0; i < block->successor_count; i++) {
    const struct successor *successor = &block->successors[i];
    struct place target = find_place(collector, successor->target);
    edge.target = target.id;
    edge.guessed = source.guessed || target.guessed;
    edges_add(collector->comparison, collector->side, edge, successor->count,
              successor->mispredictions);
  }
  edge.kind = EDGE_CALL;
  edge.guessed = source.guessed;
  for (uint32_t i = 0, position = 0; i < block->call_count; i++) {
    const struct call *call = &block->calls[i];
    position += i > 0 && call->offset != call[-1].offset;
    edge.call = collector->blocks ? position : call->offset;
    edge.callee = edges_callee(collector->matching, collector->side, call->callee);
    edge.target = call->disc;
    edges_add(collector->comparison, collector->side, edge, call->count, call->mispredictions);
  }
}

static void collect_record(const struct collector *collector, const struct record *record) {
  const struct profile *profile = collector->matching->profiles[collector->side];
  struct edge edge = {record->from_offset,
                      .kind = profile->header.samples ? EDGE_SAMPLES : EDGE_BRANCH,
                      .callee = {NEW, NO_FUNCTION}, .target = record->to_offset};
  if (record->to != record->from) {
    edge.kind = EDGE_CALL;
    edge.callee =
        edges_callee(collector->matching, collector->side, profile->symbols[record->to].function);
  }
  edges_add(collector->comparison, collector->side, edge, record->count, record->mispredictions);
}

static int compare_sites(const struct edge *a, const struct edge *b) {
  if (a->source != b->source)
    return COMPARE(a->source, b->source);
  return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->call, b->call);
}

size_t edges_site_end(const struct edge_comparison *comparison, size_t first) {
  const struct edge *edges = comparison->edges.items;
  size_t end = first + 1;
  while (end < comparison->edges.count && compare_sites(&edges[first], &edges[end]) == 0)
    end++;
  return end;
}

static int compare_edges(const void *left, const void *right) {
  const struct edge *a = left, *b = right;
  int order = compare_sites(a, b);
  if (order == 0)
    order = COMPARE(a->callee.side, b->callee.side);
  if (order == 0)
    order = COMPARE(a->callee.function, b->callee.function);
  return order ? order : COMPARE(a->target, b->target);
}

static void add_edge_counts(void *first, const void *second) {
  struct edge *sum = first;
  const struct edge *repeat = second;
  sum->guessed |= repeat->guessed;
  for (enum side side = OLD; side < SIDES; side++) {
    sum->counts[side] = count_add(sum->counts[side], repeat->counts[side]);
    sum->mispredictions[side] = count_add(sum->mispredictions[side], repeat->mispredictions[side]);
  }
}

void edges_fold(struct edge_comparison *comparison) {
  comparison->edges.count = sort_and_fold(comparison->edges.items, comparison->edges.count,
                                          sizeof(struct edge), compare_edges, add_edge_counts);
}

/* In fdata, a jump to the function's own first byte is a loop or a recursive call. It is a call if
 * its instruction leads nowhere else in the function, and calls others too. */
static void find_recursive_calls(struct edge_comparison *comparison, uint32_t function) {
  struct edge *edges = comparison->edges.items;
  for (size_t i = 0; i + 1 < comparison->edges.count; i++) {
    if (edges[i].kind == EDGE_BRANCH && edges[i].target == 0 && edges[i + 1].kind == EDGE_CALL &&
        edges[i + 1].source == edges[i].source) {
      edges[i].kind = EDGE_CALL;
      edges[i].callee.function = function;
    }
  }
}

static bool is_on_both_sides(const struct edge *edge) {
  return edge->counts[OLD] > 0 && edge->counts[NEW] > 0;
}

/* In code that moved, a few edges still meet others at the same offsets by chance. */
static bool offsets_held(const struct edge_comparison *comparison) {
  size_t taken[SIDES] = {0}, shared = 0;
  for (size_t i = 0; i < comparison->edges.count; i++) {
    const struct edge *edge = &comparison->edges.items[i];
    taken[OLD] += edge->counts[OLD] > 0;
    taken[NEW] += edge->counts[NEW] > 0;
    shared += is_on_both_sides(edge);
  }
  return 2 * shared >= MIN(taken[OLD], taken[NEW]);
}

/* Across builds, an edge that one side lacks may well be there under other offsets. What remains
 * of its branch is then not the whole story. */
static void keep_unmoved_edges(struct edge_comparison *comparison) {
  struct edge *edges = comparison->edges.items;
  bool held = offsets_held(comparison);
  size_t kept = 0;
  for (size_t first = 0, end; first < comparison->edges.count; first = end) {
    end = edges_site_end(comparison, first);
    size_t first_kept = kept;
    for (size_t i = first; i < end; i++) {
      if (held && is_on_both_sides(&edges[i]))
        edges[kept++] = edges[i];
      else
        for (enum side side = OLD; side < SIDES; side++)
          comparison->uncompared[side] =
              count_add(comparison->uncompared[side], edges[i].counts[side]);
    }
    for (size_t i = first_kept; i < kept; i++)
      edges[i].guessed = kept - first_kept < end - first;
  }
  comparison->edges.count = kept;
}

void edges_compare(struct edge_comparison *comparison, const struct matching *matching,
                   const struct function *old, const struct function *new, enum code_verdict code) {
  bool has_blocks = profile_has_blocks(matching->profiles[OLD]);
  comparison->edges.count = comparison->uncompared[OLD] = comparison->uncompared[NEW] = 0;
  struct collector collector = {comparison, matching, {old, new}};
  struct block_matching blocks = {0};
  if (has_blocks && !blocks_share_ids(matching, old, new)) {
    blocks = match_blocks(matching, old, new);
    collector.blocks = &blocks;
  }
  for (collector.side = OLD; collector.side < SIDES; collector.side++) {
    const struct function *function = collector.functions[collector.side];
    for (uint32_t b = 0; b < function->block_count; b++)
      collect_block(&collector, &function->blocks[b]);
    for (size_t i = 0; i < function->record_count; i++)
      collect_record(&collector, &function->records[i]);
  }
  edges_fold(comparison);
  if (!has_blocks)
    find_recursive_calls(comparison, (uint32_t)(new - matching->profiles[NEW]->functions));
  if (!has_blocks && (matching->two_builds || code == CODE_CHANGED))
    keep_unmoved_edges(comparison);
  block_matching_free(&blocks);
}
