/* A body reduced to what two builds can have in common. A unit is a straight run of nodes, up to
 * the next branch or join. Nodes that only pad, jump, return or copy registers are left out. */
#ifndef MATCH_CODE_UNITS_H
#define MATCH_CODE_UNITS_H
#include "match/code/body.h"

/* What a conditional branch decides. */
struct decision {
  uint64_t key;   /* Of the comparison and its operands. */
  uint8_t family; /* Equality, signed order with a constant, and so on; 0 if unknown. */
  bool is_rare;   /* Taken unless inverted, it tests for one particular value other than 0. */
  bool inverted;  /* In one family, two branches with the same value are taken in the same case. */
};

enum direction { FORWARD, BACKWARD };

struct neighbours {
  const uint32_t *units;
  uint32_t count;
};

/* What one side of a conditional branch looks like in the graph. */
enum side_trait {
  TRAIT_PRIVATE = 1, /* Nothing else leads there. */
  TRAIT_DETOUR = 2,  /* It goes on to where the other side does. */
  TRAIT_LOOP = 4,    /* It comes straight back. */
  TRAIT_EXIT = 8,    /* It leaves the body. */
};

struct unit {
  uint32_t first_node, last_node;  /* The links of the last are the unit's. */
  struct neighbours neighbours[2]; /* By direction. Successors are in the order of the links. */
  uint8_t sides[2];                /* Of a conditional branch: the bits of `enum side_trait`. */
  struct decision decision;        /* Set by describe_units(). */
};

/* Unit 0 is the outside, and holds node 0. */
struct units {
  const struct body *body;
  ARRAY(struct unit) list;
  uint32_t *next_nodes;   /* By node: the next of its unit, or CFG_NONE. */
  uint32_t *node_units;   /* By node: its unit, or CFG_NONE. */
  uint32_t *link_targets; /* By link: the unit that it leads to. */
  uint32_t *predecessors; /* Units. */
};

/* The body must be linked, and outlive the units. */
struct units units_build(const struct body *body);
void units_free(struct units *units);

/* True if the instruction does work that another build must do too. */
bool instruction_matters(const struct body_part *part, uint32_t instruction);

static inline const struct body_node *unit_end(const struct units *units, uint32_t unit) {
  return &units->body->nodes.items[units->list.items[unit].last_node];
}
#endif
