/* Interned byte strings, numbered from 0 in order of arrival. Zero is an empty table. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H
#include "base/arena.h"
#include "base/index.h"
#include "base/memory.h"

struct name {
  const char *text; /* NUL-terminated; stays in place until names_free(). */
  size_t length;
};

struct names {
  ARRAY(struct name) list;
  struct index index;
  struct arena arena;
};

/* The name's number, which is the old `list.count` if the name is new. */
uint32_t names_intern(struct names *names, const void *text, size_t length);
uint32_t names_intern_string(struct names *names, const char *string);
/* The name's number, or INDEX_NONE. */
uint32_t names_find(const struct names *names, const void *text, size_t length);
/* For up to NAMES_BATCH texts, which then wait for memory together: the number of a name with the
 * same hash, or INDEX_NONE. The caller compares the two. */
enum { NAMES_BATCH = 64 };
void names_guess(const struct names *names, const struct name *texts, size_t count, uint32_t *ids);
/* All numbers, in the bytewise order of their texts, which hold no NUL. The caller frees the array.
 */
uint32_t *names_sorted(const struct names *names);
/* Leaves the table empty and usable. */
void names_free(struct names *names);

static inline const char *names_text(const struct names *names, uint32_t id) {
  return names->list.items[id].text;
}
#endif
