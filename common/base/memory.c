#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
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

/* Large tables are probed at random, and with small pages most probes miss the address cache. */
static void *prefer_huge_pages(void *pointer, size_t size) {
  enum { HUGE_PAGE = 2 << 20 };
  if (size < HUGE_PAGE)
    return pointer;
  /* The whole mapping, since realloc() cannot move one that this has split. */
  size_t lead = (uintptr_t)pointer % (size_t)getpagesize();
  madvise((char *)pointer - lead, lead + malloc_usable_size(pointer), MADV_HUGEPAGE);
  return pointer;
}

void *allocate(size_t count, size_t size) {
  return prefer_huge_pages(allocated(calloc(count ? count : 1, size)), count * size);
}

void *reallocate(void *old, size_t count, size_t size) {
  return prefer_huge_pages(allocated(reallocarray(old, count ? count : 1, size)), count * size);
}

char *copy_string(const char *string) {
  return allocated(strdup(string));
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
  *capacity = MAX(wanted, *capacity + *capacity / 2 + 8);
  return reallocate(items, *capacity, size);
}

void array_zero(void *items, size_t *count, size_t wanted, size_t size) {
  memset((char *)items + *count * size, 0, (wanted - *count) * size);
  *count = wanted;
}

void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  if (count > 1)
    qsort(items, count, size, compare);
}
