/* Reads text many bytes at a time, for the readers' fast paths. Every function may read up to
 * SCAN_PADDING bytes past what it examines; input buffers and arenas leave that room. */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SCAN_PADDING = 32 };

#define EVERY_BYTE(byte) (0x0101010101010101U * (uint64_t)(byte))

typedef unsigned char scan_vector __attribute__((vector_size(16)));

static inline scan_vector scan_load(const char *text) {
  scan_vector vector;
  memcpy(&vector, text, sizeof vector);
  return vector;
}

/* One bit for each byte of a comparison's result: SCAN_BITS(scan_load(text) == ' '). */
#define SCAN_BITS(comparison) scan_bits((scan_vector)(comparison))
static inline uint32_t scan_bits(scan_vector matches) {
#ifdef __SSE2__
  return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
  uint64_t halves[2];
  memcpy(halves, &matches, sizeof halves);
  for (int i = 0; i < 2; i++)
    halves[i] = (halves[i] & EVERY_BYTE(1)) * 0x0102040810204080U >> 56;
  return (uint32_t)(halves[0] | halves[1] << 8);
#endif
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read first byte lowest");
static inline uint64_t scan_word(const char *text) {
  uint64_t word;
  memcpy(&word, text, sizeof word);
  return word;
}

static inline uint32_t scan_digit_bits(scan_vector bytes) {
  return SCAN_BITS((scan_vector)(bytes - '0') <= 9);
}

static inline uint32_t scan_hex_bits(scan_vector bytes) {
  return scan_digit_bits(bytes) | SCAN_BITS((scan_vector)((bytes | 0x20) - 'a') <= 5);
}

/* How many of the 16 bytes, from the first, have their bit set. */
static inline unsigned scan_run(uint32_t bits) {
  return (unsigned)__builtin_ctz(~bits);
}

/* Stops at the first difference, so `length` may run past the end of either text. */
static inline bool scan_equal(const char *a, const char *b, size_t length) {
  for (; length > 32; a += 32, b += 32, length -= 32)
    if (SCAN_BITS((scan_load(a) == scan_load(b)) & (scan_load(a + 16) == scan_load(b + 16))) !=
        0xFFFF)
      return false;
  uint64_t same = SCAN_BITS(scan_load(a) == scan_load(b)) |
                  SCAN_BITS(scan_load(a + 16) == scan_load(b + 16)) << 16;
  return (size_t)__builtin_ctzll(~same) >= length;
}

/* The value of 1 to 8 decimal digits. */
static inline uint64_t scan_short_decimal(const char *text, unsigned length) {
  uint64_t word = (scan_word(text) & EVERY_BYTE(15)) << (64 - 8 * length);
  word = (word * (10 * 256 + 1) >> 8) & 0x00FF00FF00FF00FFU;
  word = (word * (100 * 65536 + 1) >> 16) & 0x0000FFFF0000FFFFU;
  return word * (10000 * ((uint64_t)1 << 32) + 1) >> 32;
}

/* The value of 1 to 16 decimal digits. */
static inline uint64_t scan_decimal(const char *text, unsigned length) {
  if (__builtin_expect(length <= 8, 1))
    return scan_short_decimal(text, length);
  return scan_short_decimal(text, length - 8) * 100000000 +
         scan_short_decimal(text + length - 8, 8);
}

static inline uint64_t scan_eight_nibbles(const char *text) {
  uint64_t word = __builtin_bswap64(scan_word(text));
  word = ((word & EVERY_BYTE(15)) + (word >> 6 & EVERY_BYTE(1)) * 9) & EVERY_BYTE(15);
  word = (word | word >> 4) & 0x00FF00FF00FF00FFU;
  word = (word | word >> 8) & 0x0000FFFF0000FFFFU;
  return (uint32_t)(word | word >> 16);
}

/* The value of 1 to 16 hex digits, in either case. */
static inline uint64_t scan_hex(const char *text, unsigned length) {
  if (__builtin_expect(length <= 8, 1))
    return scan_eight_nibbles(text) >> (32 - 4 * length);
  return (scan_eight_nibbles(text) << 32 | scan_eight_nibbles(text + 8)) >> (64 - 4 * length);
}
#endif
