/* Lays the edges of two paired functions side by side. An edge is whatever adds to a function's
 * weight: a branch, a call, or the samples at one place. */
#ifndef MATCH_OVERLAP_EDGES_H
#define MATCH_OVERLAP_EDGES_H
#include "match/matching.h"

enum edge_kind { EDGE_BRANCH, EDGE_CALL, EDGE_SAMPLES };

/* Places are block ids or fdata offsets, in the new function. */
struct edge {
  uint64_t source;
  uint64_t target; /* A place; for a call, where it enters the callee. */
  uint64_t counts[SIDES], mispredictions[SIDES];
  struct callee {
    enum side side; /* NEW, unless the callee is in the old profile alone. */
    uint32_t function;
  } callee;      /* NO_FUNCTION for a branch or an unknown callee. */
  uint32_t call; /* Which call of the block: its offset or, if the code changed, its position. */
  uint8_t kind;  /* An enum edge_kind. */
  bool guessed;  /* Nothing proves that it leaves the same instruction on both sides. */
};

/* Zero is empty. One can serve many pairs in turn; release it with free(edges.items). */
struct edge_comparison {
  ARRAY(struct edge) edges;   /* By source, kind and call. */
  uint64_t uncompared[SIDES]; /* The weight of edges that have no place in the other's code. */
};

/* False if the two profiles' edges are of different kinds, as those of fdata and YAML are. */
bool edges_comparable(const struct matching *matching);
/* Fills `comparison` for an old function and its partner, with `code` the verdict on the two.
 * Needs edges_comparable(). */
void edges_compare(struct edge_comparison *comparison, const struct matching *matching,
                   const struct function *old, const struct function *new, enum code_verdict code);
/* The end of the run of edges from `first` on that are choices of one branch or call. */
size_t edges_site_end(const struct edge_comparison *comparison, size_t first);

/* The steps of edges_compare(), for whoever pairs the places in another way. */

struct callee edges_callee(const struct matching *matching, enum side side, uint32_t function);
/* An edge whose source or target is NO_BLOCK counts as uncompared. */
void edges_add(struct edge_comparison *comparison, enum side side, struct edge edge, uint64_t count,
               uint64_t mispredictions);
/* Sorts the edges, and gives those that both sides added both counts. */
void edges_fold(struct edge_comparison *comparison);
#endif
