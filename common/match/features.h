/* Describes each unpaired function by features, and indexes them. */
#ifndef MATCH_FEATURES_H
#define MATCH_FEATURES_H
#include "base/index.h"
#include "match/matching.h"

/* What a feature speaks of: the function's code, its paired callers and callees, or its name. */
enum aspect { ASPECT_CODE, ASPECT_NEIGHBOURS, ASPECT_NAME, ASPECTS };

struct feature {
  uint64_t key;
  enum aspect aspect;
  float weight;            /* Higher for rarer ones. */
  uint32_t holders[SIDES]; /* How many unpaired functions have it. */
  uint32_t first_holder;   /* Where those of the new side start in `new_holders`. */
};

struct description {
  ARRAY(uint32_t) features; /* Distinct; empty if the function is paired. */
  float totals[ASPECTS];    /* The weight of its features, */
  float one_sided[ASPECTS]; /* and of those that no function of the other side has. */
};

struct feature_index {
  const struct matching *matching;
  struct description *descriptions[SIDES]; /* By function. */
  ARRAY(struct feature) features;
  struct index by_key;
  uint32_t *new_holders;
};

/* A snapshot: pairs made afterwards do not change it. */
struct feature_index feature_index_build(const struct matching *matching);
void feature_index_free(struct feature_index *index);
#endif
