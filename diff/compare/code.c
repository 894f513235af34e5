/* Two functions have the same code if they agree instruction by instruction. Addresses move with
 * every build, so an instruction that has one is compared by the symbol that it names.
 *
 * In changed code, the pairing of match/code/ gives each piece of the new function a few weighted
 * candidates. A carry can blend those; a report must not guess, so it takes only clear winners. */
#include "diff/compare/code.h"

#include "base/map.h"
#include "match/code/blocks.h"

/* Parts of CERTAIN. A pair needs the first to be shown, and the others for a branch to flip. */
enum { LIKELY = CERTAIN / 4, SURE = CERTAIN / 2, MOST_DOUBT_OF_SENSE = CERTAIN / 8 };

/* Compilers number static data and clones, so only the stem of a name is compared. */
static bool same_stem(const char *a, const char *b) {
  size_t length = MIN(name_common_length(a), strcspn(a, "./"));
  return length == MIN(name_common_length(b), strcspn(b, "./")) && memcmp(a, b, length) == 0;
}

static bool same_symbol(const struct binary_matching *matching, const char *old, const char *new) {
  if (!old || !new || same_stem(old, new))
    return true;
  uint32_t was = binary_find_function(matching->binaries[OLD], old);
  uint32_t now = binary_find_function(matching->binaries[NEW], new);
  if (was == NO_FUNCTION || now == NO_FUNCTION)
    return false;
  /* A callee that never ran may have been renamed too. */
  if (matching->partners[OLD][was] == NO_FUNCTION && matching->partners[NEW][now] == NO_FUNCTION)
    return same_control_flow(binary_cfg(matching->binaries[OLD], was),
                             binary_cfg(matching->binaries[NEW], now));
  return matching->partners[OLD][was] == now;
}

/* The data that ends at `address` or a little before. A loop's last pointer lies there, and so in
 * whatever the linker put next, or nowhere. */
static const struct elf_symbol *data_before(const struct binary *binary, int64_t address) {
  enum { MOST_OVERSHOOT = 64 };
  for (uint64_t end = (uint64_t)address; end + MOST_OVERSHOOT > (uint64_t)address && end > 0;
       end--) {
    const struct elf_symbol *symbol = elf_symbol_at(&binary->data, end - 1);
    if (symbol && symbol->address + symbol->size == end)
      return symbol;
  }
  return NULL;
}

static bool point_past_same_data(const struct binary_matching *matching, const struct operand *a,
                                 const struct operand *b) {
  if (a->kind != OPERAND_ADDRESS && !matching->binaries[OLD]->fixed)
    return false;
  const struct elf_symbol *was = data_before(matching->binaries[OLD], a->value);
  const struct elf_symbol *now = was ? data_before(matching->binaries[NEW], b->value) : NULL;
  return now && was->size == now->size && same_stem(was->name, now->name) &&
         (uint64_t)a->value - was->address == (uint64_t)b->value - now->address;
}

static bool same_operand(const struct binary_matching *matching, const struct operand *a,
                         const struct operand *b, bool same_target) {
  if (a->scale != b->scale || a->reg != b->reg || a->index != b->index)
    return false;
  return (a->kind == b->kind &&
          (a->kind == OPERAND_ADDRESS ? same_target : a->value == b->value)) ||
         point_past_same_data(matching, a, b);
}

static enum code_likeness compare_shapes(const struct binary_matching *matching,
                                         const struct instruction_shape *a,
                                         const struct instruction_shape *b) {
  if (a->opcode != b->opcode || a->condition != b->condition ||
      a->operand_count != b->operand_count)
    return CODE_OTHER;
  bool same_target = same_symbol(matching, a->symbol, b->symbol), identical = true;
  for (unsigned i = 0; i < a->operand_count; i++) {
    const struct operand *was = &a->operands[i], *now = &b->operands[i];
    if (was->size != now->size ||
        (was->kind == OPERAND_REGISTER) != (now->kind == OPERAND_REGISTER))
      return CODE_OTHER;
    identical = identical && same_operand(matching, was, now, same_target);
  }
  return identical ? CODE_IDENTICAL : CODE_SAME_OPCODES;
}

static bool same_graph(const struct cfg *old, const struct cfg *new) {
  bool same = old->instruction_count == new->instruction_count &&
              old->block_count == new->block_count && old->edge_count == new->edge_count;
  for (uint32_t e = 0; same && e < old->edge_count; e++)
    same = old->edges[e].from == new->edges[e].from && old->edges[e].to == new->edges[e].to;
  return same;
}

enum code_likeness code_compare(const struct binary_matching *matching, const struct cfg *old,
                                const struct cfg *new) {
  if (old == new)
    return CODE_IDENTICAL;
  if (!same_graph(old, new))
    return CODE_OTHER;
  uint32_t count = old->instruction_count;
  struct instruction_shape *shapes = allocate(2 * (size_t)count, sizeof *shapes);
  cfg_shapes(old, shapes);
  cfg_shapes(new, shapes + count);
  enum code_likeness likeness = CODE_IDENTICAL;
  for (uint32_t i = 0; i < count && likeness != CODE_OTHER; i++) {
    enum code_likeness one = compare_shapes(matching, &shapes[i], &shapes[count + i]);
    likeness = MIN(likeness, one);
  }
  free(shapes);
  return likeness;
}

/* False if one of the two is taken. */
static bool pair_blocks(struct code_pairs *pairs, uint32_t old, uint32_t new) {
  uint32_t **partners = pairs->blocks.partners;
  if (partners[OLD][old] != NO_BLOCK || partners[NEW][new] != NO_BLOCK)
    return false;
  partners[OLD][old] = new;
  partners[NEW][new] = old;
  return true;
}

/* Parts other than 0 are fragments and inlined callees. */
static bool pair_nodes(struct code_pairs *pairs, const struct body_node *old,
                       const struct body_node *new) {
  return old->part == 0 && new->part == 0 && pair_blocks(pairs, old->block, new->block);
}

/* How many more units make one comparison in the new function than in the old. */
struct surplus {
  uint64_t key;
  int64_t units;
  UT_hash_handle hh;
};

static struct surplus *find_surplus(struct surplus **map, uint64_t key) {
  struct surplus *found;
  HASH_FIND(hh, *map, &key, sizeof key, found);
  if (!found) {
    found = allocate(1, sizeof *found);
    found->key = key;
    HASH_ADD(hh, *map, key, sizeof key, found);
  }
  return found;
}

/* Unrolling or peeling a loop copies its branches, and each copy has odds of its own. */
static void doubt_copied_branches(struct code_pairs *pairs, const struct code_pairing *pairing) {
  struct surplus *map = NULL;
  for (enum side side = OLD; side < SIDES; side++)
    for (size_t u = 1; u < pairing->units[side].list.count; u++)
      if (pairing->units[side].list.items[u].neighbours[FORWARD].count == 2)
        find_surplus(&map, pairing->units[side].list.items[u].decision.key)->units +=
            side == NEW ? 1 : -1;
  const struct units *new = &pairing->units[NEW];
  for (uint32_t u = 1; u < new->list.count; u++)
    if (unit_end(new, u)->part == 0 && new->list.items[u].neighbours[FORWARD].count == 2 &&
        find_surplus(&map, new->list.items[u].decision.key)->units != 0)
      pairs->branches[unit_end(new, u)->block].sure = false;
  MAP_FREE(map);
}

static struct branch_pair judge_branches(const struct code_pairing *pairing, uint32_t unit) {
  const struct candidate *pair = &pairing->candidates[unit].items[0];
  bool inverted = pair->crossed >= CERTAIN - MOST_DOUBT_OF_SENSE;
  bool same_test = pairing->units[OLD].list.items[pair->old].decision.key ==
                   pairing->units[NEW].list.items[unit].decision.key;
  return (struct branch_pair){inverted || pair->crossed <= MOST_DOUBT_OF_SENSE, inverted,
                              pair->belief >= SURE && pair->likeness >= SURE && same_test};
}

/* Pairs the last blocks of two units, which hold their branches, and then the others in order. */
static void pair_units(struct code_pairs *pairs, const struct code_pairing *pairing,
                       uint32_t unit) {
  const struct candidate *best = &pairing->candidates[unit].items[0];
  const struct units *old = &pairing->units[OLD], *new = &pairing->units[NEW];
  if (!pair_nodes(pairs, unit_end(old, best->old), unit_end(new, unit)))
    return;
  pairs->branches[unit_end(new, unit)->block] = judge_branches(pairing, unit);
  for (uint32_t o = old->list.items[best->old].first_node, n = new->list.items[unit].first_node;
       o != CFG_NONE &&n != CFG_NONE; o = old->next_nodes[o], n = new->next_nodes[n])
    pair_nodes(pairs, &old->body->nodes.items[o], &new->body->nodes.items[n]);
}

static void pair_changed_code(struct code_pairs *pairs, const struct binary_matching *matching,
                              const struct cfg *old, const struct cfg *new) {
  struct code_pairing pairing;
  code_pairing_start(&pairing, matching, old->function, new->function, NULL);
  code_pairing_run(&pairing, NULL);
  static const unsigned beliefs[] = {SURE, LIKELY};
  for (size_t round = 0; round < COUNT_OF(beliefs); round++) {
    for (uint32_t unit = 1; unit < pairing.units[NEW].list.count; unit++) {
      const struct candidates *candidates = &pairing.candidates[unit];
      if (candidates->count > 0 && candidates->items[0].old != BODY_OUTSIDE &&
          candidates->items[0].belief >= beliefs[round])
        pair_units(pairs, &pairing, unit);
    }
  }
  doubt_copied_branches(pairs, &pairing);
  code_pairing_free(&pairing);
}

static void pair_if_alike(struct code_pairs *pairs, const struct cfg *old, const struct cfg *new,
                          uint32_t o, uint32_t n) {
  if (o < old->block_count && n < new->block_count &&
      old->blocks[o].instruction_count ==
          new->blocks[n].instruction_count &&cfg_last_instruction(old, o)->kind ==
          cfg_last_instruction(new, n)->kind)
    pair_blocks(pairs, o, n);
}

/* Units leave out the blocks that only pad, jump or return. These pair by where they follow. */
static void pair_small_blocks(struct code_pairs *pairs, const struct cfg *old,
                              const struct cfg *new) {
  for (uint32_t n = 0; n < new->block_count; n++) {
    uint32_t o = pairs->blocks.partners[NEW][n];
    if (o == NO_BLOCK)
      continue;
    const struct cfg_block *was = &old->blocks[o], *now = &new->blocks[n];
    struct branch_pair branch = pairs->branches[n];
    bool edges_pair = was->edge_count == now->edge_count &&
                      (now->edge_count == 1 || (now->edge_count == 2 && branch.has_sense));
    for (uint32_t e = 0; edges_pair && e < now->edge_count; e++)
      pair_if_alike(
          pairs, old, new,
          old->edges[was->first_edge + (now->edge_count == 2 ? e ^ branch.inverted : 0)].to,
          new->edges[now->first_edge + e].to);
    pair_if_alike(pairs, old, new, o + 1, n + 1);
  }
}

static bool is_fragment(const struct cfg *cfg) {
  return cfg->binary->functions.items[cfg->function].is_fragment;
}

struct code_pairs code_pair_blocks(const struct binary_matching *matching, const struct cfg *old,
                                   const struct cfg *new) {
  struct code_pairs pairs = {block_matching_make(old->block_count, new->block_count),
                             allocate(new->block_count, sizeof(struct branch_pair))};
  if (same_control_flow(old, new)) {
    for (uint32_t b = 0; b < new->block_count; b++) {
      pair_blocks(&pairs, b, b);
      pairs.branches[b] = (struct branch_pair){.has_sense = true, .sure = true};
    }
    return pairs;
  }
  if (!is_fragment(old) && !is_fragment(new))
    pair_changed_code(&pairs, matching, old, new);
  pair_blocks(&pairs, 0, 0);
  pair_small_blocks(&pairs, old, new);
  return pairs;
}

void code_pairs_free(struct code_pairs *pairs) {
  block_matching_free(&pairs->blocks);
  free(pairs->branches);
}
