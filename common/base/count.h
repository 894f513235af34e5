/* Counts that saturate, and weights that scale them without rounding.
 *
 * A weighted sum has two parts: a plain count, and a `fine_count` for what fractional weights
 * added. Both are integers, so the order of additions never matters; count_round() joins them. */
#ifndef BASE_COUNT_H
#define BASE_COUNT_H
#include "base/error.h"

#include <stddef.h>

/* The largest count that llvm-bolt reads. */
#define COUNT_MAX ((uint64_t)INT64_MAX)

/* In units of 1 / FINE_ONE. Decimal, so that a weight such as 0.1 is exact. */
typedef unsigned __int128 fine_count;
#define FINE_ONE ((fine_count)1000000000000000000U)

struct weight {
  uint64_t whole;  /* The factor if it is an integer, otherwise 0. */
  fine_count fine; /* The factor, always. */
};

#define WEIGHT_ONE ((struct weight){1, FINE_ONE})

/* Stops at 2^64-1, so that a sum that passed COUNT_MAX can still be told from one that met it. */
static inline uint64_t count_add(uint64_t a, uint64_t b) {
  uint64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t count_multiply(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline fine_count fine_add(fine_count a, fine_count b) {
  return a + b < a ? ~(fine_count)0 : a + b;
}

static inline bool weight_is_fractional(struct weight weight) {
  return weight.whole == 0;
}

/* count x weight, exactly. */
static inline fine_count weight_apply(struct weight weight, uint64_t count) {
  fine_count product;
  return __builtin_mul_overflow(weight.fine, (fine_count)count, &product) ? ~(fine_count)0
                                                                          : product;
}

/* whole + fine, rounded half to even so that an aged count of 1 dies out, and at most COUNT_MAX.
 * Sets `*saturated` if it was more. */
uint64_t count_round(uint64_t whole, fine_count fine, bool *saturated);

/* Parses a positive decimal such as "3", "0.5" or "1e-3". */
bool weight_parse(const char *text, struct weight *weight, struct error *err);
/* weight x numerator / denominator, to 18 decimal places. `denominator` is not 0. */
struct weight weight_scale(struct weight weight, uint64_t numerator, uint64_t denominator);

/* Parses all of the `length` bytes as digits of `base` (2 to 16): no sign, prefix or spaces.
 * False if there are none, or one is wrong, or the value is 2^64 or more. */
bool parse_digits(const char *text, size_t length, unsigned base, uint64_t *value);
#endif
