/* Compares the code of two paired functions in their binaries. Threads may call these at once. */
#ifndef DIFF_CODE_H
#define DIFF_CODE_H
#include "match/block_match.h"
#include "match/code/functions.h"

enum code_likeness {
  CODE_OTHER,
  CODE_SAME_OPCODES, /* Which is all that BOLT's hash covers. */
  CODE_IDENTICAL,    /* But for the addresses of what it refers to. */
};

enum code_likeness code_compare(const struct binary_matching *matching, const struct cfg *old,
                                const struct cfg *new);

/* How the last instruction of a new block relates to that of its partner. */
struct branch_pair {
  bool has_sense; /* It is known whether two conditional branches are taken in the same case, */
  bool inverted;  /* or in opposite cases. */
  bool sure;      /* Beyond doubt they are one branch of the source. */
};

struct code_pairs {
  struct block_matching blocks; /* By the graphs' blocks. */
  struct branch_pair *branches; /* By new block. */
};

/* Pairs only blocks of which the carry's pairing is sure. Slow if the control flow changed. */
struct code_pairs code_pair_blocks(const struct binary_matching *matching, const struct cfg *old,
                                   const struct cfg *new);
void code_pairs_free(struct code_pairs *pairs);
#endif
