/* The step that function and block matching share: pair what has a key of its own. */
#ifndef MATCH_KEYS_H
#define MATCH_KEYS_H
#include "base/index.h"
#include "match/matching.h"

struct keyed {
  uint64_t key;
  uint32_t item;
  enum side side;
};

typedef ARRAY(struct keyed) keyed_list;

/* Calls `pair` for each key that exactly one item of each side has, and empties the list. */
void keys_pair_unique(keyed_list *list, void (*pair)(void *context, uint32_t old, uint32_t new),
                      void *context);

/* One key for two values, in order. */
static inline uint64_t keys_join(uint64_t first, uint64_t second) {
  return hash_bytes((uint64_t[]){first, second}, 2 * sizeof first);
}
#endif
