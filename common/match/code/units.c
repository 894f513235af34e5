#include "match/code/units.h"

bool instruction_matters(const struct body_part *part, uint32_t index) {
  const struct instruction *instruction = &part->cfg->instructions[index];
  const struct instruction_shape *shape = &part->shapes[index];
  switch (instruction->kind) {
  case INSTRUCTION_NOP:
  case INSTRUCTION_RETURN:
    return false;
  case INSTRUCTION_CALL:
    return part->spliced[index] == CFG_NONE;
  case INSTRUCTION_JUMP:
    return instruction->is_indirect || (part->spliced[index] == CFG_NONE &&
                                        direct_callee(part->cfg, instruction) != NO_FUNCTION);
  default:
    for (unsigned i = 0; shape->is_move && !shape->is_page && i < shape->operand_count; i++)
      if (shape->operands[i].kind != OPERAND_REGISTER && shape->operands[i].kind != OPERAND_STACK)
        return true;
    return !shape->is_move && !shape->is_page;
  }
}

static bool is_passage(const struct body *body, uint32_t index) {
  const struct body_node *node = &body->nodes.items[index];
  if (index == BODY_OUTSIDE || node->link_count != 1)
    return false;
  for (uint32_t i = 0; i < node->instruction_count; i++)
    if (instruction_matters(&body->parts.items[node->part], node->first_instruction + i))
      return false;
  return true;
}

static uint32_t sole_successor(const struct body *body, uint32_t node) {
  return body->links.items[body->nodes.items[node].first_link].to;
}

/* For each node, the first one from there on that does work. An endless loop of passages leads to
 * the outside. */
static uint32_t *skip_passages(const struct body *body) {
  uint32_t *ends = allocate(body->nodes.count, sizeof *ends);
  for (uint32_t n = 0; n < body->nodes.count; n++)
    ends[n] = is_passage(body, n) ? CFG_NONE : n;
  for (uint32_t n = 0; n < body->nodes.count; n++) {
    uint32_t end = n, steps = 0;
    for (; ends[end] == CFG_NONE; end = sole_successor(body, end), steps++)
      ends[end] = BODY_OUTSIDE;
    for (uint32_t at = n; steps-- > 0; at = sole_successor(body, at))
      ends[at] = ends[end];
  }
  return ends;
}

static void find_runs(struct units *units, const uint32_t *ends) {
  const struct body *body = units->body;
  uint32_t count = (uint32_t)body->nodes.count, *entries = allocate(count, sizeof *entries);
  for (size_t l = 0; l < body->links.count; l++)
    if (ends[body->links.items[l].from] == body->links.items[l].from)
      entries[ends[body->links.items[l].to]]++;
  bool *continues = allocate(count, sizeof *continues);
  for (uint32_t n = 0; n < count; n++) {
    units->next_nodes[n] = units->node_units[n] = CFG_NONE;
    if (n == BODY_OUTSIDE || ends[n] != n || body->nodes.items[n].link_count != 1)
      continue;
    uint32_t next = ends[sole_successor(body, n)];
    if (next != BODY_OUTSIDE && entries[next] == 1) {
      units->next_nodes[n] = next;
      continues[next] = true;
    }
  }
  for (uint32_t n = 0; n < count; n++) {
    if (ends[n] != n || continues[n])
      continue;
    struct unit unit = {n};
    for (uint32_t at = n; at != CFG_NONE; at = units->next_nodes[at])
      units->node_units[unit.last_node = at] = (uint32_t)units->list.count;
    *ARRAY_PUSH(units->list) = unit;
  }
  free(entries);
  free(continues);
}

static void find_neighbours(struct units *units) {
  struct unit *list = units->list.items;
  for (uint32_t u = 0; u < units->list.count; u++) {
    const struct body_node *end = unit_end(units, u);
    list[u].neighbours[FORWARD] =
        (struct neighbours){units->link_targets + end->first_link, end->link_count};
    for (uint32_t i = 0; i < end->link_count; i++)
      list[units->link_targets[end->first_link + i]].neighbours[BACKWARD].count++;
  }
  uint32_t *next = units->predecessors;
  for (uint32_t u = 0; u < units->list.count; u++) {
    struct neighbours *before = &list[u].neighbours[BACKWARD];
    next += before->count;
    *before = (struct neighbours){next - before->count};
  }
  for (uint32_t u = 0; u < units->list.count; u++)
    for (uint32_t i = 0; i < list[u].neighbours[FORWARD].count; i++) {
      struct neighbours *before = &list[list[u].neighbours[FORWARD].units[i]].neighbours[BACKWARD];
      units->predecessors[before->units - units->predecessors + before->count++] = u;
    }
}

static bool leads_to(const struct units *units, uint32_t from, uint32_t to) {
  struct neighbours after = units->list.items[from].neighbours[FORWARD];
  return from != BODY_OUTSIDE && after.count <= 2 &&
         (after.units[0] == to || after.units[after.count - 1] == to);
}

static void find_traits(struct units *units, uint32_t index) {
  struct unit *unit = &units->list.items[index];
  struct neighbours after = unit->neighbours[FORWARD];
  for (int side = 0; after.count == 2 && side < 2; side++) {
    uint32_t target = after.units[side];
    const struct unit *next = &units->list.items[target];
    bool goes_on = next->neighbours[FORWARD].count == 1;
    unit->sides[side] =
        (uint8_t)((next->neighbours[BACKWARD].count == 1 ? TRAIT_PRIVATE : 0) |
                  (leads_to(units, target, after.units[!side]) ? TRAIT_DETOUR : 0) |
                  (target == index || leads_to(units, target, index) ? TRAIT_LOOP : 0) |
                  (target == BODY_OUTSIDE || (goes_on && leads_to(units, target, BODY_OUTSIDE))
                       ? TRAIT_EXIT
                       : 0));
  }
}

struct units units_build(const struct body *body) {
  struct units units = {.body = body,
                        .next_nodes = allocate(body->nodes.count, sizeof(uint32_t)),
                        .node_units = allocate(body->nodes.count, sizeof(uint32_t)),
                        .link_targets = allocate(body->links.count, sizeof(uint32_t)),
                        .predecessors = allocate(body->links.count, sizeof(uint32_t))};
  uint32_t *ends = skip_passages(body);
  find_runs(&units, ends);
  for (size_t l = 0; l < body->links.count; l++) {
    uint32_t unit = units.node_units[ends[body->links.items[l].to]];
    units.link_targets[l] = unit == CFG_NONE ? BODY_OUTSIDE : unit;
  }
  free(ends);
  find_neighbours(&units);
  for (uint32_t u = 1; u < units.list.count; u++)
    find_traits(&units, u);
  return units;
}

void units_free(struct units *units) {
  free(units->list.items);
  free(units->next_nodes);
  free(units->node_units);
  free(units->link_targets);
  free(units->predecessors);
  *units = (struct units){0};
}
