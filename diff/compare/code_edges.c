/* Moves each edge of the old graph to the new one. A conditional branch keeps its two edges
 * whatever lies at their ends, and swaps them if the compiler inverted its condition; that is how
 * a real flip is told from a new layout. Other edges go to the partner of their target. */
#include "diff/compare/code_edges.h"

#include "diff/compare/code.h"

struct mover {
  struct edge_comparison *comparison;
  const struct matching *matching;
  struct function_counts counts[SIDES];
  struct code_pairs pairs;
};

static bool is_conditional(const struct cfg *cfg, uint32_t block) {
  return cfg->blocks[block].edge_count == 2 && !cfg_last_instruction(cfg, block)->has_jump_table;
}

/* The edge of the new graph that one of `side` stands for, or CFG_NONE. */
static uint32_t find_edge(const struct mover *m, enum side side, uint32_t e, bool *guessed) {
  const struct cfg *own = m->counts[side].cfg, *other = m->counts[!side].cfg;
  const uint32_t *partners = m->pairs.blocks.partners[side];
  uint32_t from = own->edges[e].from, partner = partners[from], found = CFG_NONE;
  if (partner == NO_BLOCK)
    return CFG_NONE;
  struct branch_pair branch = m->pairs.branches[side == NEW ? from : partner];
  *guessed = !branch.sure || (is_conditional(own, from) && !branch.has_sense);
  if (own->blocks[from].edge_count == 1 && other->blocks[partner].edge_count == 1)
    found = other->blocks[partner].first_edge;
  else if (branch.has_sense && is_conditional(own, from) && is_conditional(other, partner))
    found =
        other->blocks[partner].first_edge + ((e - own->blocks[from].first_edge) ^ branch.inverted);
  else if (partners[own->edges[e].to] != NO_BLOCK)
    found = cfg_edge_between(other, partner, partners[own->edges[e].to]);
  return side == OLD || found == CFG_NONE ? found : e;
}

static void add_branches(struct mover *m, enum side side, uint32_t b) {
  const struct function_counts *counts = &m->counts[side];
  const struct cfg *new = m->counts[NEW].cfg;
  const struct cfg_block *block = &counts->cfg->blocks[b];
  size_t first = m->comparison->edges.count;
  bool doubtful = false;
  for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++) {
    if (counts->edges[e].count == 0)
      continue;
    struct edge edge = {NO_BLOCK, .callee = {NEW, NO_FUNCTION}};
    uint32_t found = find_edge(m, side, e, &edge.guessed);
    if (found != CFG_NONE) {
      /* A conditional branch and the jump after it are one choice. */
      edge.source = new->edges[new->blocks[new->edges[found].from].first_edge].source;
      edge.target = new->blocks[new->edges[found].to].offset;
    }
    doubtful |= found == CFG_NONE;
    edges_add(m->comparison, side, edge, counts->edges[e].count, counts->edges[e].mispredictions);
  }
  /* The edge that was left out may have been the main one. */
  for (size_t i = first; doubtful && i < m->comparison->edges.count; i++)
    m->comparison->edges.items[i].guessed = true;
}

/* The call of `block` that has `later` calls after it in the block; NULL if there is none. */
static const struct instruction *find_call(const struct cfg *cfg, uint32_t block, uint32_t later) {
  const struct instruction *first = &cfg->instructions[cfg->blocks[block].first_instruction];
  for (uint32_t i = cfg->blocks[block].instruction_count; i-- > 0;)
    if ((instruction_is_call(&first[i]) || first[i].is_indirect) && later-- == 0)
      return &first[i];
  return NULL;
}

static void add_call(struct mover *m, enum side side, const struct call_count *call) {
  const struct cfg *own = m->counts[side].cfg;
  const struct instruction *instruction = &own->instructions[call->instruction];
  uint32_t b = cfg_block_containing(own, instruction->offset), later = 0;
  uint32_t partner = m->pairs.blocks.partners[side][b];
  for (const struct instruction *at = instruction; at < cfg_last_instruction(own, b); at++)
    later += instruction_is_call(at + 1) || at[1].is_indirect;
  const struct instruction *other =
      partner == NO_BLOCK ? NULL : find_call(m->counts[!side].cfg, partner, later);
  struct edge edge = {NO_BLOCK, call->callee_offset, .kind = EDGE_CALL,
                      .callee = edges_callee(m->matching, side, call->callee)};
  if (other) {
    edge.source = (side == NEW ? instruction : other)->offset;
    /* Another direct callee is an edit, and no choice that the workload made. */
    edge.guessed = !instruction->is_indirect || !other->is_indirect ||
                   !m->pairs.branches[side == NEW ? b : partner].sure;
  }
  edges_add(m->comparison, side, edge, call->count, call->mispredictions);
}

static void add_samples(struct mover *m, enum side side, uint32_t b) {
  uint32_t partner = m->pairs.blocks.partners[side][b];
  struct edge edge = {NO_BLOCK, .kind = EDGE_SAMPLES, .callee = {NEW, NO_FUNCTION}};
  if (partner != NO_BLOCK)
    edge.source = m->counts[NEW].cfg->blocks[side == NEW ? b : partner].offset;
  edges_add(m->comparison, side, edge, m->counts[side].blocks[b], 0);
}

static bool has_hot_block(const struct function_counts *counts, uint64_t least_count) {
  for (uint32_t b = 0; b < counts->cfg->block_count; b++)
    if (counts->blocks[b] >= least_count)
      return true;
  return false;
}

bool code_edges_compare(struct edge_comparison *comparison, const struct binaries *binaries,
                        const struct matching *matching, const uint32_t functions[SIDES],
                        const uint64_t least_counts[SIDES]) {
  const struct cfg *old = binaries_cfg(binaries, OLD, functions[OLD]);
  const struct cfg *new = binaries_cfg(binaries, NEW, functions[NEW]);
  if (!old || !new)
    return false;
  struct mover m = {comparison, matching};
  bool usable = locate_function(&binaries->sides[OLD].locator, functions[OLD], &m.counts[OLD]) &&
                locate_function(&binaries->sides[NEW].locator, functions[NEW], &m.counts[NEW]);
  usable = usable && ((has_hot_block(&m.counts[OLD], least_counts[OLD]) &&
                       has_hot_block(&m.counts[NEW], least_counts[NEW])) ||
                      same_control_flow(old, new));
  if (usable)
    m.pairs = code_pair_blocks(&binaries->matching, old, new);
  for (enum side side = OLD; side < SIDES && usable; side++) {
    for (uint32_t b = 0; b < m.counts[side].cfg->block_count; b++)
      (matching->profiles[side]->header.samples ? add_samples : add_branches)(&m, side, b);
    for (size_t c = 0; c < m.counts[side].calls.count; c++)
      add_call(&m, side, &m.counts[side].calls.items[c]);
  }
  edges_fold(comparison);
  code_pairs_free(&m.pairs);
  function_counts_free(&m.counts[OLD]);
  function_counts_free(&m.counts[NEW]);
  return usable;
}
