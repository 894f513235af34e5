/* Many small allocations with one lifetime. Zero is an empty arena. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H
#include <stddef.h>

/* This many bytes after any allocation may be read, so that comparisons can go a vector at a time.
 */
enum { ARENA_PADDING = 32 };

struct arena {
  struct arena_chunk *chunks;
  char *next;
  size_t room, size; /* Bytes left in the current chunk, and in all chunks together. */
};

/* `count` zeroed elements, aligned to 8 bytes. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
/* A copy of `length` bytes, followed by a NUL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t length);
char *arena_copy_string(struct arena *arena, const char *string); /* NULL gives NULL. */
/* Makes the arena the owner of a block from allocate(). */
void arena_adopt(struct arena *arena, void *block);
/* Makes `arena` the owner of all that `from` holds, and leaves `from` empty. */
void arena_take(struct arena *arena, struct arena *from);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);
#endif
