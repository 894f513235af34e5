/* Finds hot code that has moved into a new function to which no direct call leads. */
#ifndef MERGE_CARRY_MOVED_H
#define MERGE_CARRY_MOVED_H
#include "merge/carry/function.h"

/* An old function with hot blocks that its partner, if it has one, lacks. */
struct remainder {
  uint32_t old;
  const struct lost_blocks *lost;
  bool is_heavy; /* It is worth more trials. */
  /* The results: records, and the share of the lost blocks' counts that was found. */
  carried_record_list records;
  uint32_t found;
};

/* `counted` marks the target's functions that have counts already, and are passed over. */
void find_moved_code(const struct source *source, struct remainder *remainders, size_t count,
                     const bool *counted, unsigned threads);
#endif
