/* Each pair is compared on its own, on any thread: on the binaries' graphs where there are any, and
 * otherwise by what the profiles say. The results are added in order, so that no thread shows. */
#include "diff/compare/edges.h"

#include "base/threads.h"
#include "diff/compare/code_edges.h"
#include "match/overlap.h"

#include <math.h>

/* Pairing the blocks of changed code is slow. In a program of many functions it is done only for
 * one with this share of the weight, or with a block so hot that its branch could flip. */
static const double WORTH_PAIRING = 0.0003;
enum { SMALL_PROGRAM = 2000 };

struct pair_result {
  double overlap, uncompared[SIDES];
  branch_flip_list flips;
};

struct measuring {
  const struct review *review;
  double totals[SIDES];
  struct pair_result *results;
};

static enum sameness find_sameness(const struct matching *matching, enum code_verdict code) {
  if (code == CODE_CHANGED)
    return MAY_DIFFER;
  if (match_same_build_id(matching))
    return SAME_BINARY;
  if (profile_has_blocks(matching->profiles[NEW]))
    return code == CODE_SAME ? SAME_HASH : MAY_DIFFER;
  return matching->two_builds ? MAY_DIFFER : SAME_OFFSETS;
}

/* The new profile's id for the block at an offset. */
static uint64_t block_id(const struct cfg *cfg, const uint32_t *dfs_order, uint64_t offset) {
  uint32_t block = cfg_block_containing(cfg, offset), id = 0;
  while (dfs_order && id + 1 < cfg->block_count && dfs_order[id] != block)
    id++;
  return dfs_order ? id : block;
}

/* Keeps the offsets of flips that were found on the graph, and gives them the profile's places. */
static void place_flips(const struct review *review, const struct change *change,
                        branch_flip_list *flips) {
  const struct profile *profile = review->matching.profiles[NEW];
  const struct cfg *cfg = binaries_cfg(review->binaries, NEW, change->functions[NEW]);
  uint32_t *order = profile->header.dfs_order ? allocate(cfg->block_count, sizeof *order) : NULL;
  if (order)
    cfg_dfs_order(cfg, order);
  for (size_t i = 0; i < flips->count; i++) {
    struct branch_flip *flip = &flips->items[i];
    flip->offsets =
        (struct flip_offsets){true,
                              flip->main_edges[NEW].source,
                              {flip->main_edges[OLD].target, flip->main_edges[NEW].target}};
    for (enum side side = OLD; side < SIDES && profile_has_blocks(profile); side++) {
      struct edge *edge = &flip->main_edges[side];
      edge->call = (uint32_t)edge->source;
      edge->source = block_id(cfg, order, edge->source);
      edge->target = edge->kind == EDGE_CALL ? 0 : block_id(cfg, order, edge->target);
    }
  }
  free(order);
}

static void measure_pair(void *context, size_t job, unsigned thread) {
  (void)thread;
  const struct measuring *m = context;
  const struct review *review = m->review;
  struct change *change = &review->changes.items[job];
  if (change->match == MATCH_NONE)
    return;
  const struct function *old = change_function(review, change, OLD);
  const struct function *new = change_function(review, change, NEW);
  const uint64_t weights[SIDES] = {old->weight, new->weight};
  uint64_t least_counts[SIDES] = {0};
  if (review->changes.count > SMALL_PROGRAM && overlap_of(weights, m->totals) < WORTH_PAIRING)
    for (enum side side = OLD; side < SIDES; side++)
      least_counts[side] = (uint64_t)MIN(HOT_SITE * m->totals[side], 0x1p63);
  struct edge_comparison edges = {0};
  bool on_graphs = code_edges_compare(&edges, review->binaries, &review->matching,
                                      change->functions, least_counts);
  if (!on_graphs && edges_comparable(&review->matching))
    edges_compare(&edges, &review->matching, old, new, change->code);
  else if (!on_graphs)
    memcpy(edges.uncompared, weights, sizeof weights);
  struct pair_result *result = &m->results[job];
  result->overlap = overlap_of_edges(&edges, m->totals);
  for (enum side side = OLD; side < SIDES; side++)
    result->uncompared[side] = share_of(edges.uncompared[side], m->totals[side]);
  if (old->weight && new->weight)
    change->edge_overlap =
        overlap_of_edges(&edges, (double[]){(double)old->weight, (double)new->weight});
  if (change->selected)
    branch_flips_find(&result->flips, change->functions[NEW], &edges, m->totals,
                      on_graphs ? SAME_BINARY : find_sameness(&review->matching, change->code));
  if (on_graphs && result->flips.count > 0)
    place_flips(review, change, &result->flips);
  free(edges.edges.items);
}

void edges_measure(struct review *review) {
  const struct matching *matching = &review->matching;
  if (review->mixes_kinds || !(edges_comparable(matching) || binaries_both(review->binaries))) {
    review->edge_overlap = review->uncompared[OLD] = review->uncompared[NEW] = NAN;
    return;
  }
  size_t count = review->changes.count;
  struct measuring m = {
      review,
      {overlap_total(matching->profiles[OLD]), overlap_total(matching->profiles[NEW])},
      allocate(count, sizeof *m.results)};
  threads_run(threads_for(review->settings->threads, count), count, measure_pair, &m);
  for (const struct pair_result *result = m.results; result < m.results + count; result++) {
    review->edge_overlap += result->overlap;
    for (enum side side = OLD; side < SIDES; side++)
      review->uncompared[side] += result->uncompared[side];
    for (size_t i = 0; i < result->flips.count; i++)
      *ARRAY_PUSH(review->flips) = result->flips.items[i];
    free(result->flips.items);
  }
  free(m.results);
  branch_flips_sort(&review->flips);
}
