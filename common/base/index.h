/* The flat hash table of the per-record paths. It maps hashes to positions in an array that the
 * caller keeps, and the caller compares the keys:
 *
 *   struct index_probe probe = index_probe(&index, hash_bytes(&key, sizeof key));
 *   for (uint32_t id; (id = index_next(&index, &probe)) != INDEX_NONE;)
 *     if (same(items[id].key, key))
 *       return id;
 *   index_insert(&index, &probe, new_id);
 *
 * Zero is an empty index. */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H
#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define INDEX_NONE UINT32_MAX

struct index_cell {
  uint32_t hash, id_plus_one;
};

struct index {
  struct index_cell *cells;
  uint32_t mask, count;
};

struct index_probe {
  uint32_t hash, position;
};

static inline uint64_t hash_bytes(const void *bytes, size_t length) {
  return XXH3_64bits(bytes, length);
}

static inline struct index_probe index_probe(const struct index *index, uint64_t hash) {
  return (struct index_probe){(uint32_t)hash, (uint32_t)hash & index->mask};
}

static inline uint32_t index_next(const struct index *index, struct index_probe *probe) {
  while (index->cells) {
    struct index_cell cell = index->cells[probe->position];
    if (cell.id_plus_one == 0)
      break;
    probe->position = (probe->position + 1) & index->mask;
    if (cell.hash == probe->hash)
      return cell.id_plus_one - 1;
  }
  return INDEX_NONE;
}

static inline void index_prefetch(const struct index *index, uint64_t hash) {
  if (index->cells)
    __builtin_prefetch(&index->cells[hash & index->mask]);
}

/* Gives an empty index `cells` cells, a power of two. In a sparse index, few probes miss. */
void index_start(struct index *index, uint32_t cells);
void index_insert(struct index *index, const struct index_probe *probe, uint32_t id);
/* Leaves the index empty and usable. */
void index_free(struct index *index);
#endif
