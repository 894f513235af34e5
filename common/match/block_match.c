/* Pairs the blocks of a function whose code changed, from what a profile says of them. Blocks whose
 * hashes are equal and unique pair first, and so do the entries. The pairing then spreads along the
 * edges: among the successors or predecessors of a pair, two blocks pair if they alone agree, on
 * less evidence in each round. */
#include "match/block_match.h"

#include "match/keys.h"

/* Alignment can put a block of its own, which is seldom listed, between two others. */
enum { MOST_PADDING = 1 };

enum direction { FORWARD, BACKWARD, DIRECTIONS };

/* Where a block lies, seen from a neighbour. */
enum layout { ANYWHERE, JUST_BEFORE, JUST_AFTER, FURTHER_OFF };

/* The edges between listed blocks, by position. */
struct link {
  uint32_t block, next; /* `next` is 1 + a position in `links`, or 0 at the end. */
};

struct graph {
  const struct function *function;
  uint32_t (*first_link)[DIRECTIONS];
  ARRAY(struct link) links;
};

/* What must be equal for the neighbours of a pair to pair. */
struct clues {
  uint64_t parts; /* Of the hash. */
  bool layout;
};

struct pairing {
  struct graph graphs[SIDES];
  struct block_matching result;
  bool hashed;
  ARRAY(uint32_t) pairs; /* Old positions, in the order of pairing. */
  keyed_list keys;
};

static bool have_same_sizes(const struct function *old, const struct function *new) {
  for (uint32_t b = 0; b < old->block_count; b++) {
    const struct block *partner = function_find_block(new, old->blocks[b].id);
    if (partner && partner->instructions != old->blocks[b].instructions)
      return false;
  }
  return true;
}

bool blocks_share_ids(const struct matching *matching, const struct function *old,
                      const struct function *new) {
  enum code_verdict verdict = match_code_verdict(matching, old, new);
  if (verdict != CODE_UNKNOWN)
    return verdict == CODE_SAME;
  return matching->profiles[OLD]->header.dfs_order == matching->profiles[NEW]->header.dfs_order &&
         (match_same_build_id(matching) || have_same_sizes(old, new));
}

static void add_link(struct graph *graph, uint32_t from, enum direction direction, uint32_t to) {
  *ARRAY_PUSH(graph->links) = (struct link){to, graph->first_link[from][direction]};
  graph->first_link[from][direction] = (uint32_t)graph->links.count;
}

static struct graph link_blocks(const struct function *function) {
  struct graph graph = {function, allocate(function->block_count, sizeof *graph.first_link)};
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    for (uint32_t i = 0; i < block->successor_count; i++) {
      const struct block *target = function_find_block(function, block->successors[i].target);
      if (!target)
        continue;
      add_link(&graph, b, FORWARD, (uint32_t)(target - function->blocks));
      add_link(&graph, (uint32_t)(target - function->blocks), BACKWARD, b);
    }
  }
  return graph;
}

static void pair_blocks(void *context, uint32_t old, uint32_t new) {
  struct pairing *pairing = context;
  pairing->result.partners[OLD][old] = new;
  pairing->result.partners[NEW][new] = old;
  *ARRAY_PUSH(pairing->pairs) = old;
}

/* Offers an unpaired block under some `parts` of its hash. Without hashes its size stands in for
 * them; with no parts at all, only the number of its successors counts. */
static void offer(struct pairing *pairing, enum side side, uint32_t position, uint64_t parts,
                  enum layout layout) {
  if (pairing->result.partners[side][position] != NO_BLOCK)
    return;
  const struct block *block = &pairing->graphs[side].function->blocks[position];
  uint64_t key = block->successor_count;
  if (parts)
    key =
        pairing->hashed && block->hash ? block->hash & parts : keys_join(key, block->instructions);
  *ARRAY_PUSH(pairing->keys) = (struct keyed){keys_join(key, layout), position, side};
}

static void pair_anywhere(struct pairing *pairing, uint64_t parts) {
  for (enum side side = OLD; side < SIDES; side++)
    for (uint32_t b = 0; b < pairing->graphs[side].function->block_count; b++)
      offer(pairing, side, b, parts, ANYWHERE);
  keys_pair_unique(&pairing->keys, pair_blocks, pairing);
}

static enum layout find_layout(const struct function *function, uint32_t from, uint32_t to) {
  if (to == from + 1 && function->blocks[to].id - function->blocks[from].id <= MOST_PADDING + 1)
    return JUST_AFTER;
  if (from == to + 1 && function->blocks[from].id - function->blocks[to].id <= MOST_PADDING + 1)
    return JUST_BEFORE;
  return FURTHER_OFF;
}

static void offer_neighbours(struct pairing *pairing, enum side side, uint32_t position,
                             enum direction direction, struct clues clues) {
  const struct graph *graph = &pairing->graphs[side];
  for (uint32_t at = graph->first_link[position][direction]; at;
       at = graph->links.items[at - 1].next) {
    uint32_t neighbour = graph->links.items[at - 1].block;
    offer(pairing, side, neighbour, clues.parts,
          clues.layout ? find_layout(graph->function, position, neighbour) : ANYWHERE);
  }
}

/* Pairs the unpaired neighbours of each pair, and then theirs. */
static void pair_along_edges(struct pairing *pairing, struct clues clues) {
  for (size_t i = 0; i < pairing->pairs.count; i++) {
    uint32_t old = pairing->pairs.items[i];
    for (enum direction direction = FORWARD; direction < DIRECTIONS; direction++) {
      offer_neighbours(pairing, OLD, old, direction, clues);
      offer_neighbours(pairing, NEW, pairing->result.partners[OLD][old], direction, clues);
      keys_pair_unique(&pairing->keys, pair_blocks, pairing);
    }
  }
}

static bool has_unpaired_entry(const struct pairing *pairing, enum side side) {
  const struct function *function = pairing->graphs[side].function;
  return function->block_count > 0 && function->blocks[0].id == 0 &&
         pairing->result.partners[side][0] == NO_BLOCK;
}

static void pair_changed_code(struct pairing *pairing, const struct function *old,
                              const struct function *new) {
  pairing->graphs[OLD] = link_blocks(old);
  pairing->graphs[NEW] = link_blocks(new);
  if (pairing->hashed) {
    pair_anywhere(pairing, BLOCK_LOOSE | BLOCK_STRONG | BLOCK_NEIGHBOURS);
    pair_anywhere(pairing, BLOCK_LOOSE | BLOCK_STRONG);
    pair_anywhere(pairing, BLOCK_LOOSE | BLOCK_NEIGHBOURS);
  }
  if (has_unpaired_entry(pairing, OLD) && has_unpaired_entry(pairing, NEW))
    pair_blocks(pairing, 0, 0);
  static const struct clues steps[] = {
      {BLOCK_LOOSE | BLOCK_NEIGHBOURS}, {BLOCK_LOOSE, true}, {BLOCK_LOOSE}, {0, true}, {0}};
  for (size_t i = 0;
       i < COUNT_OF(steps) && pairing->pairs.count < MIN(old->block_count, new->block_count); i++)
    pair_along_edges(pairing, steps[i]);
  for (enum side side = OLD; side < SIDES; side++) {
    free(pairing->graphs[side].first_link);
    free(pairing->graphs[side].links.items);
  }
}

static void pair_by_id(struct pairing *pairing, const struct function *old,
                       const struct function *new) {
  for (uint32_t b = 0; b < old->block_count; b++) {
    const struct block *partner = function_find_block(new, old->blocks[b].id);
    if (partner)
      pair_blocks(pairing, b, (uint32_t)(partner - new->blocks));
  }
}

struct block_matching block_matching_make(uint32_t old_count, uint32_t new_count) {
  struct block_matching blocks = {
      {allocate(old_count, sizeof(uint32_t)), allocate(new_count, sizeof(uint32_t))}};
  memset(blocks.partners[OLD], 0xFF, old_count * sizeof(uint32_t));
  memset(blocks.partners[NEW], 0xFF, new_count * sizeof(uint32_t));
  return blocks;
}

struct block_matching match_blocks(const struct matching *matching, const struct function *old,
                                   const struct function *new) {
  struct pairing pairing = {.result = block_matching_make(old->block_count, new->block_count),
                            .hashed = matching->hashes_comparable};
  if (blocks_share_ids(matching, old, new))
    pair_by_id(&pairing, old, new);
  else
    pair_changed_code(&pairing, old, new);
  free(pairing.pairs.items);
  free(pairing.keys.items);
  return pairing.result;
}

void block_matching_free(struct block_matching *blocks) {
  free(blocks->partners[OLD]);
  free(blocks->partners[NEW]);
  *blocks = (struct block_matching){0};
}
