#include "base/map.h"

struct number_map *number_map_find(struct number_map *map, uint64_t first, uint64_t second) {
  const uint64_t key[] = {first, second};
  struct number_map *item;
  HASH_FIND(hh, map, key, sizeof key, item);
  return item;
}

bool number_map_add(struct number_map **map, uint64_t first, uint64_t second, uint64_t value) {
  if (number_map_find(*map, first, second))
    return false;
  struct number_map *item = allocate(1, sizeof *item);
  *item = (struct number_map){{first, second}, value};
  HASH_ADD(hh, *map, key, sizeof item->key, item);
  return true;
}

void number_map_free(struct number_map **map) {
  MAP_FREE(*map);
}
