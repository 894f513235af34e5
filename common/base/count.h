/* Counts that saturate, and weights that scale them without rounding.
 *
 * A weighted sum has two parts: a plain count, and a `fine_count` for what fractional weights
 * added. Both are integers, so the order of additions never matters; count_round() joins them.
 *
 * Rounding to the nearest would defeat ageing: 4 x 0.9 rounds back to 4, for ever. Such a product
 * is marked as stuck. Adding anything to it clears the mark, since the count is then alive; one
 * that is still marked at the end is rounded down. */
#ifndef BASE_COUNT_H
#define BASE_COUNT_H
#include "base/error.h"

#include <stddef.h>

/* The largest count that llvm-bolt reads. */
#define COUNT_MAX ((uint64_t)INT64_MAX)

/* In units of 1 / FINE_ONE. Decimal, so that a weight such as 0.1 is exact. */
typedef unsigned __int128 fine_count;
#define FINE_ONE ((fine_count)1000000000000000000U)
#define FINE_STUCK ((fine_count)1 << 127)
#define FINE_MAX (FINE_STUCK - 1)

struct weight {
  uint64_t whole;   /* The factor if it is an integer, otherwise 0. */
  fine_count fine;  /* The factor, always. */
  fine_count least; /* What a count above 0 gives at the least. Set by weight_normalize(). */
};

#define WEIGHT_ONE ((struct weight){1, FINE_ONE})

/* Stops at 2^64-1, so that a sum that passed COUNT_MAX can still be told from one that met it. */
static inline uint64_t count_add(uint64_t a, uint64_t b) {
  uint64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

/* For the counts of a finished profile, which stop at COUNT_MAX. */
static inline uint64_t count_add_capped(uint64_t a, uint64_t b) {
  return count_add(a, b) < COUNT_MAX ? a + b : COUNT_MAX;
}

static inline uint64_t count_multiply(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* count x part / whole, rounded to the nearest and at most COUNT_MAX. `whole` is not 0. */
static inline uint64_t count_scale(uint64_t count, uint64_t part, uint64_t whole) {
  unsigned __int128 product = (unsigned __int128)count * part + whole / 2;
  product = product >> 64 ? product / whole : (uint64_t)product / whole;
  return product < COUNT_MAX ? (uint64_t)product : COUNT_MAX;
}

static inline fine_count fine_add(fine_count a, fine_count b) {
  fine_count sum = a + b;
  if (__builtin_expect(!((uint64_t)(a >> 127) | (uint64_t)(b >> 127) | (uint64_t)(sum >> 127)),
                       1) ||
      !a || !b)
    return sum;
  sum = (a & FINE_MAX) + (b & FINE_MAX);
  return sum < FINE_MAX ? sum : FINE_MAX;
}

static inline bool weight_is_fractional(struct weight weight) {
  return weight.whole == 0;
}

/* True if weight_apply() only multiplies: no count is raised to `least`, and none gets stuck. */
static inline bool weight_is_linear(struct weight weight) {
  return weight.fine >= weight.least && (weight.fine <= FINE_ONE / 2 || weight.fine >= FINE_ONE);
}

/* count x weight, exactly, and marked if it is stuck. */
static inline __attribute__((always_inline)) fine_count weight_apply(struct weight weight,
                                                                     uint64_t count) {
  fine_count product = weight.fine * count;
  bool may_overflow = weight.fine >> 87 || count >> 40;
  if (may_overflow &&
      (__builtin_mul_overflow(weight.fine, (fine_count)count, &product) || product > FINE_MAX))
    return FINE_MAX;
  if (weight_is_linear(weight))
    return product;
  fine_count least = weight.least * (count != 0);
  product = product < least ? least : product;
  if ((weight.least ? weight.least : weight.fine) >= FINE_ONE)
    return product;
  /* One less than what the count loses; it wraps around if that is nothing. */
  fine_count loss = count * FINE_ONE - product - 1;
  return loss < FINE_ONE / 2 - count % 2 ? product | FINE_STUCK : product;
}

/* whole + fine, without the mark: a stuck count comes out just above the integer below it. */
fine_count count_exact(uint64_t whole, fine_count fine);
/* whole + fine, rounded half to even and at most COUNT_MAX.
 * Sets `*saturated` if it was more. */
uint64_t count_round(uint64_t whole, fine_count fine, bool *saturated);

/* Parses a positive decimal such as "3", "0.5" or "1e-3". */
bool weight_parse(const char *text, struct weight *weight, struct error *err);
/* `weight`, after scaling counts by `wanted` / `total` in a way that takes none below 1. `total` is
 * not 0. */
struct weight weight_normalize(struct weight weight, uint64_t wanted, uint64_t total);

/* Parses all of the `length` bytes as digits of `base` (2 to 16): no sign, prefix or spaces.
 * False if there are none, or one is wrong, or the value is 2^64 or more. */
bool parse_digits(const char *text, size_t length, unsigned base, uint64_t *value);
#endif
