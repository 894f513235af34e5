/* Arrays whose items begin with an address, and are sorted by it. */
#ifndef BINARY_BY_ADDRESS_H
#define BINARY_BY_ADDRESS_H
#include "base/memory.h"

#include <stdint.h>

#define SORT_BY_ADDRESS(array)                                                                     \
  sort_nearly_sorted((array).items, (array).count, sizeof *(array).items, compare_uint64)
/* The index of the first item at or after `address`. */
#define FIRST_FROM(array, address)                                                                 \
  first_from((array).items, (array).count, sizeof *(array).items, address)

static inline size_t first_from(const void *items, size_t count, size_t size, uint64_t address) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (*(const uint64_t *)((const char *)items + middle * size) < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
#endif
