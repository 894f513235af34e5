#include "base/names.h"

#include <string.h>

static uint32_t find(const struct names *names, struct index_probe *probe, const void *text,
                     size_t length) {
  for (uint32_t id; (id = index_next(&names->index, probe)) != INDEX_NONE;) {
    const struct name *name = &names->list.items[id];
    if (name->length == length && (length == 0 || memcmp(name->text, text, length) == 0))
      return id;
  }
  return INDEX_NONE;
}

uint32_t names_find(const struct names *names, const void *text, size_t length) {
  struct index_probe probe = index_probe(&names->index, hash_bytes(text, length));
  return find(names, &probe, text, length);
}

uint32_t names_intern(struct names *names, const void *text, size_t length) {
  struct index_probe probe = index_probe(&names->index, hash_bytes(text, length));
  uint32_t id = find(names, &probe, text, length);
  if (id != INDEX_NONE)
    return id;
  id = (uint32_t)names->list.count;
  *ARRAY_PUSH(names->list) = (struct name){arena_copy(&names->arena, text, length), length};
  index_insert(&names->index, &probe, id);
  return id;
}

uint32_t names_intern_string(struct names *names, const char *string) {
  return names_intern(names, string, strlen(string));
}

static int compare_ids(const void *left, const void *right, void *list) {
  const struct name *a = (const struct name *)list + *(const uint32_t *)left;
  const struct name *b = (const struct name *)list + *(const uint32_t *)right;
  int order = memcmp(a->text, b->text, MIN(a->length, b->length));
  return order ? order : COMPARE(a->length, b->length);
}

uint32_t *names_sorted(const struct names *names) {
  uint32_t *ids = allocate(names->list.count, sizeof *ids);
  for (uint32_t id = 0; id < names->list.count; id++)
    ids[id] = id;
  qsort_r(ids, names->list.count, sizeof *ids, compare_ids, names->list.items);
  return ids;
}

void names_free(struct names *names) {
  free(names->list.items);
  index_free(&names->index);
  arena_free(&names->arena);
  *names = (struct names){0};
}
