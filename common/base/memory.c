#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void out_of_memory(void) {
  flockfile(stderr); /* Never unlocked: of several starving threads, one speaks. */
  fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
  _exit(2);
}

void *allocated(void *pointer) {
  if (!pointer)
    out_of_memory();
  return pointer;
}

/* Fresh memory is much of a short run's time, and costs far less in huge pages than in small ones.
 * So do the random probes of a large table. */
enum { MEDIUM = 128 << 10, LARGE = 1 << 20, LARGEST_COPIED = 32 << 20 };

/* Zero bytes, which take no memory until they are touched. */
static void *allocate_large(size_t bytes) {
  bytes = (bytes + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
  void *pointer = allocated(bytes ? aligned_alloc(HUGE_PAGE, bytes) : NULL);
  madvise(pointer, bytes, MADV_HUGEPAGE);
  return madvise(pointer, bytes, MADV_DONTNEED) == 0 ? pointer : memset(pointer, 0, bytes);
}

void *allocate(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes))
    out_of_memory();
  return bytes < LARGE ? allocated(calloc(1, bytes ? bytes : 1)) : allocate_large(bytes);
}

void *reallocate(void *old, size_t count, size_t size) {
  return allocated(reallocarray(old, count ? count : 1, size));
}

char *copy_string(const char *string) {
  return allocated(strdup(string));
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
  size_t old_bytes = *capacity * size;
  /* Pages that are never touched cost nothing, while each move stalls every thread. */
  bool leaps = wanted >= LARGE / size && old_bytes < LARGEST_COPIED;
  *capacity = MAX(wanted, leaps ? LARGEST_COPIED / size + 1 : *capacity + *capacity / 2 + 8);
  /* Likewise for the steps on the way there, each of which would copy into fresh pages. */
  if (wanted < LARGE / size && wanted >= MEDIUM / size)
    *capacity = LARGE / size - 1;
  if (leaps) {
    void *moved = allocate(*capacity, size);
    if (items)
      memcpy(moved, items, old_bytes);
    free(items);
    return moved;
  }
  items = reallocate(items, *capacity, size);
  /* The whole mapping, since realloc() cannot move one that this has split. */
  size_t lead = (uintptr_t)items % (size_t)getpagesize();
  if (*capacity * size >= HUGE_PAGE)
    madvise((char *)items - lead, lead + malloc_usable_size(items), MADV_HUGEPAGE);
  return items;
}

void array_zero(void *items, size_t *count, size_t wanted, size_t size) {
  memset((char *)items + *count * size, 0, (wanted - *count) * size);
  *count = wanted;
}

void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  if (count > 1)
    qsort(items, count, size, compare);
}
