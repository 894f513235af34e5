#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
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

void *allocate(size_t count, size_t size) {
  return allocated(calloc(count ? count : 1, size));
}

void *reallocate(void *old, size_t count, size_t size) {
  return allocated(reallocarray(old, count ? count : 1, size));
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
