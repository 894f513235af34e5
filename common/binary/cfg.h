/* A function's control flow graph as llvm-bolt builds it, so that offsets, block ids and edges mean
 * here what they mean in a profile. Functions are decoded when first asked for, on any thread.
 *
 * BOLT's rules that may surprise: a call does not end a block, even one that throws or never
 * returns; a block may end in a conditional branch and then a jump; padding forms blocks of its
 * own; a jump to another function, a fragment included, is a tail call and no edge. */
#ifndef BINARY_CFG_H
#define BINARY_CFG_H
#include "binary/binary.h"
#include "binary/instruction.h"

/* In place of the index of a block, an edge or an instruction. */
#define CFG_NONE UINT32_MAX

struct cfg_edge {
  uint32_t from, to; /* Blocks. */
  uint32_t source;   /* The offset that an fdata record of this edge starts at. */
  bool fall_through; /* Otherwise a taken branch. */
};

struct cfg_block {
  uint32_t offset, size;
  uint32_t first_instruction, instruction_count;
  /* Its successors. A conditional branch has the taken edge first, and both may lead to one block.
   * A jump table gives one edge for each distinct target. */
  uint32_t first_edge, edge_count;
  bool is_entry;       /* Block 0, or a secondary entry point. */
  bool is_landing_pad; /* An exception resumes here. */
};

/* A call that resumes at a landing pad of this function if it throws. */
struct cfg_throw {
  uint32_t instruction, landing_pad; /* The second is a block. */
};

struct cfg {
  const struct binary *binary;
  uint32_t function; /* An index into the binary's functions. */
  uint64_t address;
  /* NULL, or why there is no graph: "+0x1c is not an instruction". Then there are no blocks. */
  const char *problem;
  /* False if BOLT will not optimise the function, as after an indirect jump that it cannot follow.
   * It still reads the function's profile if there is a graph. */
  bool is_simple;
  /* BOLT builds no graph at all, as for a function with x86's `loop` in it. perf2bolt then
   * finds no fall-throughs in it, and YAML gives it no blocks. */
  bool is_skipped;
  /* NULL, or a second graph that BOLT may build. When it does not read the function after this one,
   * as with --lite, it can take the start of that function's jump table for the end of ours. */
  const struct cfg *overrun;

  const struct instruction *instructions; /* By offset. */
  const struct cfg_block *blocks; /* By offset: an index is YAML's `bid` in address order. */
  const struct cfg_edge *edges;   /* By source block. */
  const struct cfg_throw *throws; /* By instruction. */
  uint32_t instruction_count, block_count, edge_count, throw_count;
};

/* The graph of the binary's function with this index; never NULL. It lives as long as the binary,
 * which must come from binary_open_code(). Threads may ask at once, for any functions. */
const struct cfg *binary_cfg(const struct binary *binary, uint32_t function);

/* For binary_close(). Takes NULL too. */
void cfg_free(struct cfg *cfg);

/* Each of these returns an index, or CFG_NONE. */
uint32_t cfg_instruction_at(const struct cfg *cfg, uint64_t offset);
uint32_t cfg_instruction_containing(const struct cfg *cfg, uint64_t offset);
uint32_t cfg_block_at(const struct cfg *cfg, uint64_t offset);
uint32_t cfg_block_containing(const struct cfg *cfg, uint64_t offset);
/* The first edge from one block to another. */
uint32_t cfg_edge_between(const struct cfg *cfg, uint32_t from, uint32_t to);

/* Fills `order`, which has room for all blocks, with those that YAML numbers under `dfs-order`, by
 * their ids. Returns how many there are: unreachable blocks have no id. */
uint32_t cfg_dfs_order(const struct cfg *cfg, uint32_t *order);

static inline const struct instruction *cfg_last_instruction(const struct cfg *cfg,
                                                             uint32_t block) {
  const struct cfg_block *found = &cfg->blocks[block];
  return &cfg->instructions[found->first_instruction + found->instruction_count - 1];
}

/* The instruction at any address of the binary, decoded alone: for the few questions that need no
 * graph. Its `offset` is 0, and no jump counts as a tail call. False if there is none. */
bool binary_instruction_at(const struct binary *binary, uint64_t address,
                           struct instruction *found);

static inline bool binary_has_return_at(const struct binary *binary, uint64_t address) {
  struct instruction found;
  return binary_instruction_at(binary, address, &found) && found.kind == INSTRUCTION_RETURN;
}
#endif
