/* Pairs the listed blocks of two paired functions. */
#ifndef MATCH_BLOCK_MATCH_H
#define MATCH_BLOCK_MATCH_H
#include "match/matching.h"

#define NO_BLOCK UINT32_MAX

/* The parts of a block's hash: its mnemonics; its instructions with their operands; and the
 * mnemonics of its predecessors and successors. The rest is its offset. */
#define BLOCK_LOOSE UINT64_C(0x00000000FFFF0000)
#define BLOCK_STRONG UINT64_C(0x0000FFFF00000000)
#define BLOCK_NEIGHBOURS UINT64_C(0xFFFF000000000000)

struct block_matching {
  /* For each position in that side's `blocks`: a position in the other side's, or NO_BLOCK. */
  uint32_t *partners[SIDES];
};

/* True if a block id means the same block in both functions, listed or not. */
bool blocks_share_ids(const struct matching *matching, const struct function *old,
                      const struct function *new);

/* Pairs by id where blocks_share_ids(); otherwise by the parts of the hashes, then along the edges.
 * No count plays a part. */
struct block_matching match_blocks(const struct matching *matching, const struct function *old,
                                   const struct function *new);
/* One in which no block has a partner. */
struct block_matching block_matching_make(uint32_t old_count, uint32_t new_count);
void block_matching_free(struct block_matching *blocks);
#endif
