/* Adds up fdata records, file by file. One thread owns a sum; sums join at the end.
 *
 * A file counts whole or not at all: its numbers wait in `pending` until record_sum_commit().
 * Zero is an empty sum. */
#ifndef MODEL_RECORD_SUM_H
#define MODEL_RECORD_SUM_H
#include "base/count.h"
#include "base/names.h"
#include "model/profile.h"

/* A sample has `to` equal to `from`, and a `to_offset` of 0. */
struct record_key {
  uint32_t from, to; /* From record_sum_symbol(). */
  uint64_t from_offset, to_offset;
};

struct record_slot {
  struct record_key key;
  uint64_t count, mispredictions;
  uint32_t pending; /* Its place in `pending`, if the entry there points back. */
  bool committed;
};

struct pending_record {
  uint32_t slot;
  uint64_t count, mispredictions;
};

struct record_sum {
  struct names symbols; /* Each as fdata writes it, kind and separators too: "1 main ". */
  ARRAY(struct record_slot) slots;
  struct index index;
  ARRAY(struct pending_record) pending; /* The current file, one entry for each distinct key. */
  ARRAY(fine_count) fine;               /* Two for each slot, once a weight is fractional. */
};

/* The number of the symbol with this raw name, which is escaped as fdata requires. */
uint32_t record_sum_symbol(struct record_sum *sum, enum symbol_kind kind, const char *name);
/* The number of the key's slot, which is new if need be. */
uint32_t record_sum_slot(struct record_sum *sum, const struct record_key *key);

static inline enum symbol_kind record_sum_kind(const struct record_sum *sum, uint32_t symbol) {
  return (enum symbol_kind)(names_text(&sum->symbols, symbol)[0] - '0');
}

/* Adds to the current file. */
static inline void record_sum_add(struct record_sum *sum, uint32_t slot, uint64_t count,
                                  uint64_t mispredictions) {
  uint32_t place = sum->slots.items[slot].pending;
  if (__builtin_expect(place < sum->pending.count && sum->pending.items[place].slot == slot, 0)) {
    struct pending_record *entry = &sum->pending.items[place];
    entry->count = count_add(entry->count, count);
    entry->mispredictions = count_add(entry->mispredictions, mispredictions);
    return;
  }
  sum->slots.items[slot].pending = (uint32_t)sum->pending.count;
  *ARRAY_PUSH(sum->pending) = (struct pending_record){slot, count, mispredictions};
}

/* The weight of the current file, as profile_measure() would give it. */
uint64_t record_sum_pending_weight(const struct record_sum *sum);
/* Each ends the current file. */
void record_sum_commit(struct record_sum *sum, struct weight weight);
void record_sum_discard(struct record_sum *sum);

/* Moves everything committed in `from` into `into`, and frees `from`. */
void record_sum_join(struct record_sum *into, struct record_sum *from);
/* Moves everything committed into `profile`, whose header is set, and frees the sum. Sets
 * `*saturated` if a count was cut down to COUNT_MAX. */
void record_sum_finish(struct record_sum *sum, struct profile *profile, bool *saturated);
void record_sum_free(struct record_sum *sum);
#endif
