/* uthash, for every map off the per-record paths. Include this header, never <uthash.h>, so that
 * keys are hashed with xxhash and running out of memory ends as it does everywhere else. */
#ifndef BASE_MAP_H
#define BASE_MAP_H
#include "base/index.h"
#include "base/memory.h"

#include <stdbool.h>

#define uthash_fatal(message) out_of_memory()
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)hash_bytes(key, length))
#include <uthash.h>

/* Frees a map and its items, each from allocate() and with a handle named `hh`. */
#define MAP_FREE(head)                                                                             \
  do {                                                                                             \
    __typeof__(head) item_ = (head), next_;                                                        \
    HASH_CLEAR(hh, head);                                                                          \
    for (; item_; item_ = next_) {                                                                 \
      next_ = item_->hh.next;                                                                      \
      free(item_);                                                                                 \
    }                                                                                              \
  } while (0)

/* A map from a pair of numbers to a number, which serves as a set too. NULL is empty. */
struct number_map {
  uint64_t key[2], value;
  UT_hash_handle hh;
};

/* The key's item, or NULL. */
struct number_map *number_map_find(struct number_map *map, uint64_t first, uint64_t second);
/* Adds the key with `value`. False, with nothing changed, if the key is there. */
bool number_map_add(struct number_map **map, uint64_t first, uint64_t second, uint64_t value);
void number_map_free(struct number_map **map);
#endif
