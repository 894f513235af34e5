/* Reads little-endian fields from untrusted bytes. A read past the end gives zero and sets
 * `failed`, so a caller checks once, after the last field. */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
  const unsigned char *at;
  size_t left;
  bool failed;
};

/* Passes over `count` items of `size` bytes, and returns the first, or NULL. */
static inline const void *cursor_take(struct cursor *cursor, uint64_t count, size_t size) {
  uint64_t length;
  if (__builtin_mul_overflow(count, size, &length) || length > cursor->left) {
    *cursor = (struct cursor){cursor->at, 0, true};
    return NULL;
  }
  const unsigned char *start = cursor->at;
  cursor->at += length;
  cursor->left -= length;
  return start;
}

/* An unsigned number of at most 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size) {
  uint64_t value = 0;
  const void *bytes = cursor_take(cursor, 1, size);
  if (bytes)
    memcpy(&value, bytes, size);
  return value;
}

static inline uint32_t cursor_u32(struct cursor *cursor) {
  return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor) {
  return cursor_number(cursor, 8);
}

/* The next `length` bytes, as a cursor of their own. */
static inline struct cursor cursor_part(struct cursor *cursor, uint64_t length) {
  const unsigned char *start = cursor->at;
  cursor_take(cursor, length, 1);
  return (struct cursor){start, cursor->failed ? 0 : length, cursor->failed};
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint64_t byte = cursor_number(cursor, 1);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80)
      return is_signed && byte & 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
  }
  *cursor = (struct cursor){cursor->at, 0, true};
  return 0;
}
#endif
