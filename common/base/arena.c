#include "base/arena.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CHUNK = 1024, LARGEST_DOUBLED = 512 << 10, HEADROOM = 64 };

struct arena_chunk {
  struct arena_chunk *previous;
  void *adopted;
};

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 2)
    out_of_memory();
  bytes = (bytes + 7) & ~(size_t)7;
  if (bytes > arena->room || !arena->next) {
    /* With its header, a large chunk fills whole huge pages. */
    size_t large = (arena->size / 4 / HUGE_PAGE + 1) * HUGE_PAGE - HEADROOM;
    size_t room = MAX(bytes, arena->size < LARGEST_DOUBLED ? arena->size + FIRST_CHUNK : large);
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
  return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

void arena_adopt(struct arena *arena, void *block) {
  struct arena_chunk *chunk = allocate(1, sizeof *chunk);
  *chunk = (struct arena_chunk){arena->chunks, block};
  arena->chunks = chunk;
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
    free(chunk->adopted);
    free(chunk);
  }
  *arena = (struct arena){0};
}
