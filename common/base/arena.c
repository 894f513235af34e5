#include "base/arena.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 1 << 20 };

struct arena_chunk {
  struct arena_chunk *previous;
};

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 2)
    out_of_memory();
  bytes = (bytes + 7) & ~(size_t)7;
  if (bytes > arena->room || !arena->next) {
    size_t room = MAX(bytes, MIN(arena->size + FIRST_CHUNK, LARGEST_CHUNK));
    struct arena_chunk *chunk = allocate(1, sizeof *chunk + room + ARENA_PADDING);
    chunk->previous = arena->chunks;
    *arena = (struct arena){chunk, (char *)(chunk + 1), room, arena->size + room};
  }
  void *result = arena->next;
  arena->next += bytes;
  arena->room -= bytes;
  return result;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t length) {
  char *copy = arena_allocate(arena, length + 1, 1);
  return length ? memcpy(copy, bytes, length) : copy;
}

char *arena_copy_string(struct arena *arena, const char *string) {
  return arena_copy(arena, string, strlen(string));
}

void arena_take(struct arena *arena, struct arena *from) {
  struct arena_chunk **oldest = &from->chunks;
  while (*oldest)
    oldest = &(*oldest)->previous;
  *oldest = arena->chunks;
  arena->chunks = from->chunks;
  arena->size += from->size;
  *from = (struct arena){0};
}

void arena_free(struct arena *arena) {
  while (arena->chunks) {
    struct arena_chunk *chunk = arena->chunks;
    arena->chunks = chunk->previous;
    free(chunk);
  }
  *arena = (struct arena){0};
}
