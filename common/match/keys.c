#include "match/keys.h"

static int compare_keyed(const void *a, const void *b) {
  const struct keyed *x = a, *y = b;
  return x->key != y->key ? COMPARE(x->key, y->key) : COMPARE(x->side, y->side);
}

void keys_pair_unique(keyed_list *list, void (*pair)(void *context, uint32_t old, uint32_t new),
                      void *context) {
  const struct keyed *items = list->items;
  sort(list->items, list->count, sizeof *items, compare_keyed);
  for (size_t first = 0, end = 0; first < list->count; first = end) {
    while (end < list->count && items[end].key == items[first].key)
      end++;
    if (end - first == 2 && items[first].side == OLD && items[first + 1].side == NEW)
      pair(context, items[first].item, items[first + 1].item);
  }
  list->count = 0;
}
