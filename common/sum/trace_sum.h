/* Adds up pre-aggregated records. Zero is an empty sum. */
#ifndef SUM_TRACE_SUM_H
#define SUM_TRACE_SUM_H
#include "model/profile.h"
#include "model/trace.h"
#include "sum/counter.h"

struct trace_key {
  uint64_t addresses[TRACE_ADDRESSES];
  enum trace_kind kind;
  uint32_t objects; /* From trace_sum_objects(), or 0 if no address has a prefix. */
};

struct trace_slot {
  struct trace_key key;
  union {
    struct {
      uint64_t count, mispredictions;
    };
    uint64_t counts[2];
  };
};

struct trace_sum {
  ARRAY(struct trace_slot) slots;
  struct index index;
  struct names objects;
  fine_pairs fine;
};

/* The number for a record's prefixes: TRACE_ADDRESSES strings, back to back, each ended by NUL. */
uint32_t trace_sum_objects(struct trace_sum *sum, const char *prefixes, size_t length);

/* Two multiplications: an import looks up a key for every branch that it reads. */
static inline uint64_t trace_key_hash(const struct trace_key *key) {
  uint64_t tag = (uint64_t)key->objects << 32 | key->kind;
  unsigned __int128 first = (unsigned __int128)(key->addresses[0] ^ 0x9E3779B97F4A7C15U) *
                            (key->addresses[1] ^ 0xC2B2AE3D27D4EB4FU);
  unsigned __int128 second =
      (unsigned __int128)((uint64_t)first ^ (uint64_t)(first >> 64) ^ key->addresses[2]) *
      (tag ^ 0x165667B19E3779F9U);
  return (uint64_t)second ^ (uint64_t)(second >> 64);
}

static inline bool trace_keys_equal(const struct trace_key *a, const struct trace_key *b) {
  return a->addresses[0] == b->addresses[0] && a->addresses[1] == b->addresses[1] &&
         a->addresses[2] == b->addresses[2] && a->kind == b->kind && a->objects == b->objects;
}

/* The rare half of trace_sum_slot(). */
struct trace_slot *trace_sum_insert(struct trace_sum *sum, const struct trace_key *key);

/* The key's slot, which is new if need be, and valid until the next call. */
static inline struct trace_slot *trace_sum_slot(struct trace_sum *sum,
                                                const struct trace_key *key) {
  struct index_probe probe = index_probe(&sum->index, trace_key_hash(key));
  for (uint32_t id; sum->slots.items && (id = index_next(&sum->index, &probe)) != INDEX_NONE;)
    if (trace_keys_equal(&sum->slots.items[id].key, key))
      return &sum->slots.items[id];
  return trace_sum_insert(sum, key);
}

static inline void trace_sum_add(struct trace_sum *sum, const struct trace_key *key, uint64_t count,
                                 uint64_t mispredictions) {
  counter_add(trace_sum_slot(sum, key)->counts, NULL, (uint64_t[]){count, mispredictions},
              WEIGHT_ONE);
}

/* The taken branches and the samples; for a sum that has neither, the fall-throughs. */
uint64_t trace_sum_weight(const struct trace_sum *sum);
/* Adds `from` x `weight` to `into`, and frees `from`. A sum that a fractional weight has been
 * added to moves on only with WEIGHT_ONE. */
void trace_sum_move(struct trace_sum *into, struct trace_sum *from, struct weight weight);
/* Moves the sum into the traces and the weight of `profile`, and frees it. Sets `*saturated` if a
 * count was cut down to COUNT_MAX. */
void trace_sum_finish(struct trace_sum *sum, struct profile *profile, bool *saturated);
/* Leaves the sum empty and usable. */
void trace_sum_free(struct trace_sum *sum);
#endif
