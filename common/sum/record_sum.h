/* Adds up fdata records, file by file. One thread owns a sum; sums join at the end.
 *
 * A file counts whole or not at all: its numbers wait in `pending` until record_sum_commit().
 * Zero is an empty sum. */
#ifndef SUM_RECORD_SUM_H
#define SUM_RECORD_SUM_H
#include "model/profile.h"
#include "sum/counter.h"

/* A sample has `to` equal to `from`, and a `to_offset` of 0. */
struct record_key {
  uint32_t from, to; /* From symbol_intern(). */
  uint64_t from_offset, to_offset;
};

struct record_slot {
  struct record_key key;
  union {
    struct {
      uint64_t count, mispredictions;
    };
    uint64_t counts[2];
  };
};

struct __attribute__((packed, aligned(4))) pending_record {
  uint32_t slot;
  uint64_t count, mispredictions;
};

struct record_sum {
  struct names symbols; /* As symbol_intern() fills it. */
  ARRAY(struct record_slot) slots;
  ARRAY(bool) committed; /* For each slot: whether a file that counts had it. */
  /* For each symbol, the slots that it is the source of. Files list a function's records together,
   * so its small index stays in the cache, where one index for all would be probed at random. */
  ARRAY(struct index) indexes;
  ARRAY(struct pending_record) pending; /* The current file, in which a slot may repeat. */
  ARRAY(uint32_t) places; /* Scratch for record_sum_fold_pending(); all 0 between calls. */
  fine_pairs fine;
  unsigned threads; /* How many the finish may use; 0 is one. */
};

/* The number of the key's slot, which is new if need be. */
uint32_t record_sum_slot(struct record_sum *sum, const struct record_key *key);

/* Fetches what record_sum_slot() will need for up to RECORD_BATCH keys that are scattered over many
 * functions, so that they wait for memory together. */
enum { RECORD_BATCH = 32 };
void record_sum_prefetch(struct record_sum *sum, const struct record_key *keys, size_t count);

/* Folds the pending records of each slot into one. */
void record_sum_fold_pending(struct record_sum *sum);

/* Makes room for `count` more pending records, and returns where they go. The caller counts them.
 */
static inline struct pending_record *record_sum_reserve(struct record_sum *sum, size_t count) {
  /* Memory follows the distinct records, however often a file repeats them. */
  if (__builtin_expect(sum->pending.count > 2 * sum->slots.count + 4096, 0))
    record_sum_fold_pending(sum);
  ARRAY_RESERVE(sum->pending, sum->pending.count + count);
  return sum->pending.items + sum->pending.count;
}

/* Adds to the current file. */
static inline void record_sum_add(struct record_sum *sum, uint32_t slot, uint64_t count,
                                  uint64_t mispredictions) {
  *record_sum_reserve(sum, 1) = (struct pending_record){slot, count, mispredictions};
  sum->pending.count++;
}

/* The weight of the current file, as profile_measure() would give it. */
uint64_t record_sum_pending_weight(const struct record_sum *sum);
/* Each ends the current file. */
void record_sum_commit(struct record_sum *sum, struct weight weight);
void record_sum_discard(struct record_sum *sum);

/* Moves all of `from` into `into`, and frees it. Its current file goes on from that of `into`. */
void record_sum_join(struct record_sum *into, struct record_sum *from);
/* Moves everything committed into `profile`, whose header is set, and frees the sum. Sets
 * `*saturated` if a count was cut down to COUNT_MAX. */
void record_sum_finish(struct record_sum *sum, struct profile *profile, bool *saturated);
void record_sum_free(struct record_sum *sum);
#endif
