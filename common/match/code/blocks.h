/* Pairs the blocks of two paired functions by their code. No count plays a part. */
#ifndef MATCH_CODE_BLOCKS_H
#define MATCH_CODE_BLOCKS_H
#include "match/code/bags.h"
#include "match/code/functions.h"
#include "match/code/units.h"

enum { MOST_CANDIDATES = 8 };

/* An old unit that a new one may stand for. Each figure is from 0 to CERTAIN. */
struct candidate {
  uint32_t old;
  uint16_t likeness; /* Of their own code. */
  uint16_t score;    /* Of their code and their surroundings. */
  uint16_t belief;   /* The score, less what rivals on either side take from it. */
  uint16_t crossed;  /* For two conditional branches: that one is taken when the other is not. */
};

/* Best first. Several new units may stand for one old one, and the reverse. */
struct candidates {
  struct candidate items[MOST_CANDIDATES];
  uint32_t count;
};

struct code_pairing {
  const struct binary_matching *matching;
  const indirect_call_list *seen;
  struct body bodies[SIDES];
  struct units units[SIDES];
  struct candidates *candidates; /* By new unit. */
  uint16_t *best_scores;         /* By old unit. */
};

/* Fills `pairing`, which must then stay in place, for two functions that have graphs and are no
 * fragments. `seen` may be NULL, and outlives it. Threads may pair at once. */
void code_pairing_start(struct code_pairing *pairing, const struct binary_matching *matching,
                        uint32_t old, uint32_t new, const indirect_call_list *seen);
/* Finds the candidates, among the old units marked in `eligible`, or all if that is NULL. The
 * caller may take the results away, and run it again. */
void code_pairing_run(struct code_pairing *pairing, const bool *eligible);
void code_pairing_free(struct code_pairing *pairing);
#endif
