/* uthash, for every map off the per-record paths. Include this header, never <uthash.h>, so that
 * keys are hashed with xxhash and running out of memory ends as it does everywhere else. */
#ifndef BASE_MAP_H
#define BASE_MAP_H
#include "base/index.h"
#include "base/memory.h"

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

#endif
