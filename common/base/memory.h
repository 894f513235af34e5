/* Allocation that cannot fail: running out of memory prints a message and exits with status 2.
 * It is the only exit in the library. Release with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum { HUGE_PAGE = 2 << 20 };

_Noreturn void out_of_memory(void);
/* Returns `pointer`, the result of another library's allocator, unless it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));
/* `count` zeroed elements. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_string(const char *string) __attribute__((returns_nonnull));

/* A typed growable array. Zero is empty; release with free(array.items). */
#define ARRAY(type)                                                                                \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }
#define ARRAY_RESERVE(array, wanted)                                                               \
  ((wanted) > (array).capacity                                                                     \
       ? (void)((array).items =                                                                    \
                    array_grow((array).items, &(array).capacity, wanted, sizeof *(array).items))   \
       : (void)0)
/* The new last element, not initialised: `*ARRAY_PUSH(array) = value`. `value` must not mention
 * the array, since C does not say which side is evaluated first. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, (array).count + 1), &(array).items[(array).count++])
/* Grows to at least `wanted` elements; the new ones are zero. */
#define ARRAY_EXTEND(array, wanted)                                                                \
  ((wanted) > (array).count                                                                        \
       ? (void)(ARRAY_RESERVE(array, wanted),                                                      \
                array_zero((array).items, &(array).count, wanted, sizeof *(array).items))          \
       : (void)0)

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));
void array_zero(void *items, size_t *count, size_t wanted, size_t size);
static inline int compare_uint64(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline int compare_doubles(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

/* qsort() that also takes an empty array at NULL. */
void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* An insertion sort that inlines `compare`, and hands over to sort() if the items turn out to be
 * far from their places. An item has at most 64 bytes. */
static inline __attribute__((always_inline)) void
sort_nearly_sorted(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *)) {
  char *first = items;
  _Alignas(max_align_t) char held[64];
  size_t moves = 0;
  for (size_t i = 1; i < count; i++) {
    char *place = first + i * size;
    if (compare(place - size, place) <= 0)
      continue;
    if (moves > 24 * count) {
      sort(items, count, size, compare);
      return;
    }
    memcpy(held, place, size);
    do {
      memcpy(place, place - size, size);
      place -= size;
      moves++;
    } while (place > first && compare(place - size, held) > 0);
    memcpy(place, held, size);
  }
}

/* Sorts, and then calls fold(first, repeat) for each item that equals an earlier one and drops it.
 * Returns how many are left. Items are as for sort_nearly_sorted(). */
static inline __attribute__((always_inline)) size_t
sort_and_fold(void *items, size_t count, size_t size, int (*compare)(const void *, const void *),
              void (*fold)(void *, const void *)) {
  sort_nearly_sorted(items, count, size, compare);
  char *first = items;
  size_t last = 0;
  for (size_t i = 1; i < count; i++) {
    if (compare(first + last * size, first + i * size) == 0)
      fold(first + last * size, first + i * size);
    else if (++last < i)
      memcpy(first + last * size, first + i * size, size);
  }
  return count ? last + 1 : 0;
}
#endif
