#include "compare/block_match.h"

#include "compare/match_keys.h"

enum direction { FORWARD, BACKWARD, DIRECTIONS };

/* The edges between listed blocks, by position. */
struct link {
  uint32_t block, next; /* `next` is 1 + a position in `links`, or 0 at the end. */
};

struct graph {
  const struct function *function;
  uint32_t (*first_link)[DIRECTIONS];
  ARRAY(struct link) links;
};

struct pairing {
  struct graph graphs[SIDES];
  struct block_matching result;
  bool hashed;
  ARRAY(uint32_t) pairs; /* Old positions, in the order of pairing. */
  keyed_list keys;
};

bool blocks_share_ids(const struct matching *matching, const struct function *old,
                      const struct function *new) {
  enum code_verdict verdict = match_code_verdict(matching, old, new);
  if (verdict != CODE_UNKNOWN)
    return verdict == CODE_SAME;
  return matching->profiles[OLD]->header.dfs_order == matching->profiles[NEW]->header.dfs_order;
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

/* Offers an open block under some `parts` of its hash. Without hashes its size stands in for them;
 * with no parts at all, only the number of its successors counts. */
static void offer(struct pairing *pairing, enum side side, uint32_t position, uint64_t parts) {
  if (pairing->result.partners[side][position] != NO_BLOCK)
    return;
  const struct block *block = &pairing->graphs[side].function->blocks[position];
  uint64_t key = block->successor_count;
  if (parts)
    key =
        pairing->hashed && block->hash ? block->hash & parts : keys_join(key, block->instructions);
  *ARRAY_PUSH(pairing->keys) = (struct keyed){key, position, side};
}

static void pair_anywhere(struct pairing *pairing, uint64_t parts) {
  for (enum side side = OLD; side < SIDES; side++)
    for (uint32_t b = 0; b < pairing->graphs[side].function->block_count; b++)
      offer(pairing, side, b, parts);
  keys_pair_unique(&pairing->keys, pair_blocks, pairing);
}

/* Pairs the open neighbours of each pair, and then theirs. */
static void pair_along_edges(struct pairing *pairing, uint64_t parts) {
  for (size_t i = 0; i < pairing->pairs.count; i++) {
    uint32_t old = pairing->pairs.items[i];
    uint32_t positions[SIDES] = {old, pairing->result.partners[OLD][old]};
    for (enum direction direction = FORWARD; direction < DIRECTIONS; direction++) {
      for (enum side side = OLD; side < SIDES; side++) {
        const struct graph *graph = &pairing->graphs[side];
        for (uint32_t at = graph->first_link[positions[side]][direction]; at;
             at = graph->links.items[at - 1].next)
          offer(pairing, side, graph->links.items[at - 1].block, parts);
      }
      keys_pair_unique(&pairing->keys, pair_blocks, pairing);
    }
  }
}

static bool has_open_entry(const struct pairing *pairing, enum side side) {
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
  if (has_open_entry(pairing, OLD) && has_open_entry(pairing, NEW))
    pair_blocks(pairing, 0, 0);
  pair_along_edges(pairing, BLOCK_LOOSE | BLOCK_NEIGHBOURS);
  pair_along_edges(pairing, BLOCK_LOOSE);
  pair_along_edges(pairing, 0);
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

static uint32_t *no_partners(const struct function *function) {
  uint32_t *partners = allocate(function->block_count, sizeof *partners);
  for (uint32_t b = 0; b < function->block_count; b++)
    partners[b] = NO_BLOCK;
  return partners;
}

struct block_matching match_blocks(const struct matching *matching, const struct function *old,
                                   const struct function *new) {
  struct pairing pairing = {.result = {{no_partners(old), no_partners(new)}},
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
