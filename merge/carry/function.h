/* Carries the counts of one function, with its fragments, to its partner in the target. */
#ifndef MERGE_CARRY_FUNCTION_H
#define MERGE_CARRY_FUNCTION_H
#include "merge/carry/old_counts.h"

/* A branch, call or sample in the target. Functions are the binary's; NO_FUNCTION is outside. */
struct carried_record {
  uint32_t from, to;
  uint32_t from_offset, to_offset;
  uint64_t count, mispredictions;
};

/* Calls of an old function that the target no longer makes, as it has inlined them. */
struct inlined_calls {
  uint32_t function;
  uint64_t count;
};

typedef ARRAY(struct carried_record) carried_record_list;

/* The blocks of an old function that ran and found no likely partner. */
struct lost_blocks {
  bool *blocks;   /* By block. */
  uint32_t share; /* Of the function's counts, up to CERTAIN. */
};

/* Zero is empty. */
struct carried_function {
  carried_record_list records;
  ARRAY(struct inlined_calls) inlined;
  struct lost_blocks lost;
  /* Of the old counts: the share that has a likely partner, and the mean score. Up to CERTAIN. */
  uint32_t matched, score;
};

void carried_function_free(struct carried_function *result);

/* True if the old function has a partner, and both and their fragments have one control flow. */
bool function_is_unchanged(const struct binary_matching *matching, uint32_t old);

/* For a function that is unchanged: its records as they are, with the target's callees. */
void copy_function(const struct source *source, const bool *unchanged, uint32_t old,
                   struct carried_function *result);
/* For one that is not. Both it and `new` have graphs. If `only` is given, `new` is not the partner,
 * and may hold those blocks. */
void estimate_function(const struct source *source, uint32_t old, uint32_t new,
                       const struct lost_blocks *only, struct carried_function *result);
/* For a function of the target that is called, and of whose branches nothing is known. */
void guess_function(const struct source *source, uint32_t new, uint64_t calls,
                    struct carried_function *result);
#endif
