#include "match/code/body.h"

uint32_t direct_callee(const struct cfg *cfg, const struct instruction *instruction) {
  if (!instruction_is_call(instruction) || instruction->is_indirect)
    return NO_FUNCTION;
  uint32_t callee = binary_function_at(cfg->binary, instruction->target);
  if (callee == NO_FUNCTION)
    return callee;
  const struct elf_symbol *symbol = &cfg->binary->functions.items[callee];
  return symbol->address == instruction->target && !symbol->is_fragment ? callee : NO_FUNCTION;
}

uint32_t known_callee(const struct body_part *part, uint32_t index) {
  const struct instruction *instruction = &part->cfg->instructions[index];
  if (instruction->kind == INSTRUCTION_CALL && instruction->is_indirect &&
      part->shapes[index].symbol)
    return binary_find_function(part->cfg->binary, part->shapes[index].symbol);
  return direct_callee(part->cfg, instruction);
}

void body_add(struct body *body, const struct binary *binary, uint32_t function, uint32_t caller,
              uint32_t call) {
  uint32_t owner = (uint32_t)body->parts.count, next = function;
  if (caller != CFG_NONE)
    body->parts.items[caller].spliced[call] = owner;
  do {
    const struct cfg *cfg = binary_cfg(binary, next);
    next = binary->functions.items[next].next_fragment;
    if (cfg->block_count == 0)
      continue;
    struct body_part part = {.cfg = cfg, .owner = owner, .caller = caller, .call = call};
    part.shapes = reallocate(NULL, cfg->instruction_count, sizeof *part.shapes);
    cfg_shapes(cfg, part.shapes);
    part.spliced = reallocate(NULL, cfg->instruction_count, sizeof *part.spliced);
    memset(part.spliced, 0xFF, cfg->instruction_count * sizeof *part.spliced);
    part.block_nodes = allocate(cfg->block_count, sizeof *part.block_nodes);
    *ARRAY_PUSH(body->parts) = part;
    body->instruction_count += cfg->instruction_count;
  } while (next != function);
}

static bool is_spliced_call(const struct body_part *part, uint32_t instruction) {
  return part->spliced[instruction] != CFG_NONE &&
         !part->cfg->instructions[instruction].is_tail_call;
}

/* Also notes, for each callee, the node that it returns to. Callers come before their callees. */
static void add_nodes(struct body *body, uint32_t index, uint32_t *returns) {
  const struct body_part *part = &body->parts.items[index];
  for (uint32_t b = 0; b < part->cfg->block_count; b++) {
    uint32_t first = part->cfg->blocks[b].first_instruction;
    uint32_t end = first + part->cfg->blocks[b].instruction_count;
    part->block_nodes[b] = (uint32_t)body->nodes.count;
    for (uint32_t i = first; i < end; i++) {
      if (is_spliced_call(part, i)) {
        *ARRAY_PUSH(body->nodes) = (struct body_node){index, b, first, i + 1 - first};
        first = i + 1;
        returns[part->spliced[i]] = (uint32_t)body->nodes.count;
      } else if (part->spliced[i] != CFG_NONE) {
        returns[part->spliced[i]] = returns[part->owner];
      }
    }
    *ARRAY_PUSH(body->nodes) = (struct body_node){index, b, first, end - first};
  }
}

/* The node that a spliced call or a tail call leads to; `otherwise` if it leaves the body. */
static uint32_t call_target(const struct body *body, const struct body_part *part, uint32_t call,
                            uint32_t otherwise) {
  if (part->spliced[call] != CFG_NONE)
    return body->parts.items[part->spliced[call]].block_nodes[0];
  const struct instruction *jump = &part->cfg->instructions[call];
  for (size_t p = part->owner; !jump->is_indirect && p < body->parts.count; p++) {
    const struct body_part *other = &body->parts.items[p];
    if (other->owner != part->owner)
      break;
    uint32_t block = cfg_block_containing(other->cfg, jump->target - other->cfg->address);
    if (block != CFG_NONE)
      return other->block_nodes[block];
  }
  return otherwise;
}

static void add_tail_calls(struct body *body, uint32_t from, enum instruction_kind kind,
                           uint32_t back) {
  const struct body_node *node = &body->nodes.items[from];
  const struct body_part *part = &body->parts.items[node->part];
  for (uint32_t i = 0; i < node->instruction_count; i++) {
    uint32_t at = node->first_instruction + i;
    if (part->cfg->instructions[at].is_tail_call && part->cfg->instructions[at].kind == kind)
      *ARRAY_PUSH(body->links) =
          (struct body_link){from, call_target(body, part, at, back), LINK_CALL, at};
  }
}

static void add_links(struct body *body, uint32_t from, const uint32_t *returns) {
  const struct body_node *node = &body->nodes.items[from];
  const struct body_part *part = &body->parts.items[node->part];
  const struct cfg_block *block = &part->cfg->blocks[node->block];
  uint32_t last = node->first_instruction + node->instruction_count - 1;
  if (node->instruction_count > 0 && is_spliced_call(part, last)) {
    *ARRAY_PUSH(body->links) =
        (struct body_link){from, call_target(body, part, last, 0), LINK_CALL, last};
    return;
  }
  uint32_t back = returns[part->owner];
  add_tail_calls(body, from, INSTRUCTION_BRANCH, back);
  for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++)
    *ARRAY_PUSH(body->links) =
        (struct body_link){from, part->block_nodes[part->cfg->edges[e].to], LINK_EDGE, e};
  add_tail_calls(body, from, INSTRUCTION_JUMP, back);
  if (body->links.count == node->first_link) {
    bool returns_here = cfg_last_instruction(part->cfg, node->block)->kind == INSTRUCTION_RETURN;
    *ARRAY_PUSH(body->links) =
        (struct body_link){from, returns_here ? back : BODY_OUTSIDE, LINK_LEAVE};
  }
}

/* Control comes in at the entry, at landing pads, and where a jump that was not understood may go.
 * In a function with fragments, the other entry points are where these jump back to. */
static void add_entries(struct body *body) {
  for (size_t p = 0; p < body->parts.count; p++) {
    const struct body_part *part = &body->parts.items[p];
    const struct cfg *cfg = part->cfg;
    bool *reached = allocate(cfg->block_count, sizeof *reached);
    for (uint32_t e = 0; e < cfg->edge_count; e++)
      reached[cfg->edges[e].to] = true;
    bool whole = cfg->binary->functions.items[cfg->function].next_fragment == cfg->function;
    for (uint32_t b = 0; b < cfg->block_count; b++) {
      const struct cfg_block *block = &cfg->blocks[b];
      if ((p == 0 && (b == 0 || (whole && block->is_entry))) || block->is_landing_pad ||
          (!cfg->is_simple && b > 0 && !reached[b]))
        *ARRAY_PUSH(body->links) =
            (struct body_link){BODY_OUTSIDE, part->block_nodes[b], LINK_ENTER};
    }
    free(reached);
  }
}

void body_link(struct body *body) {
  uint32_t *returns = allocate(body->parts.count, sizeof *returns);
  *ARRAY_PUSH(body->nodes) = (struct body_node){0};
  for (uint32_t p = 0; p < body->parts.count; p++)
    add_nodes(body, p, returns);
  for (uint32_t n = 0; n < body->nodes.count; n++) {
    struct body_node *node = &body->nodes.items[n];
    node->first_link = (uint32_t)body->links.count;
    if (n == BODY_OUTSIDE)
      add_entries(body);
    else
      add_links(body, n, returns);
    node->link_count = (uint32_t)body->links.count - node->first_link;
  }
  free(returns);
}

void body_free(struct body *body) {
  for (size_t p = 0; p < body->parts.count; p++) {
    free(body->parts.items[p].shapes);
    free(body->parts.items[p].spliced);
    free(body->parts.items[p].block_nodes);
  }
  free(body->parts.items);
  free(body->nodes.items);
  free(body->links.items);
  *body = (struct body){0};
}
