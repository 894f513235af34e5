/* A function's code as one graph: with its fragments, and with chosen callees spliced in at their
 * calls. Two builds can so be compared though they split and inline differently. */
#ifndef MATCH_CODE_BODY_H
#define MATCH_CODE_BODY_H
#include "base/memory.h"
#include "binary/describe.h"

/* Node 0 is everything outside the body: callers come from there, and returns go there. */
enum { BODY_OUTSIDE = 0 };

/* One function or fragment in a body. A callee that is spliced in twice is there twice. */
struct body_part {
  const struct cfg *cfg;
  struct instruction_shape *shapes; /* By instruction. */
  uint32_t *spliced;                /* By instruction: the callee's part, or CFG_NONE. */
  uint32_t *block_nodes;            /* By block: its first node. */
  uint32_t owner;                   /* Itself; for a fragment, the part of its function. */
  uint32_t caller, call;            /* The part and instruction that call the owner, or CFG_NONE. */
};

/* A block, or a piece of one between spliced calls. */
struct body_node {
  uint32_t part, block, first_instruction, instruction_count;
  uint32_t first_link, link_count; /* A conditional branch has the taken link first. */
};

enum link_kind {
  LINK_EDGE,  /* `index` is an edge of the part's graph. */
  LINK_CALL,  /* `index` is an instruction: a spliced call or any tail call. */
  LINK_LEAVE, /* A return, or a dead end. */
  LINK_ENTER, /* From outside. The first is the function's entry. */
};

struct body_link {
  uint32_t from, to; /* Nodes. */
  enum link_kind kind;
  uint32_t index;
};

/* Zero is empty. Part 0 is the function itself. */
struct body {
  ARRAY(struct body_part) parts;
  ARRAY(struct body_node) nodes;
  ARRAY(struct body_link) links; /* By source. */
  size_t instruction_count;
};

/* A function that an indirect call in part 0 was seen to reach. Another build may call it directly.
 */
struct indirect_call {
  uint32_t instruction, callee;
};

typedef ARRAY(struct indirect_call) indirect_call_list; /* By instruction. */

/* Adds a function that has a graph, and its fragments. The first has CFG_NONE for `caller` and
 * `call`; a later one is spliced in at that part's instruction. */
void body_add(struct body *body, const struct binary *binary, uint32_t function, uint32_t caller,
              uint32_t call);
/* Makes the nodes and links, after the last body_add(). */
void body_link(struct body *body);
void body_free(struct body *body);

/* The function that a direct call or tail call enters at its start, or NO_FUNCTION. Jumps between
 * a function and its fragments are no calls. */
uint32_t direct_callee(const struct cfg *cfg, const struct instruction *instruction);
/* The same, but also for a call through the GOT, as Rust and -fno-plt make them. */
uint32_t known_callee(const struct body_part *part, uint32_t instruction);
#endif
