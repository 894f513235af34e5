#include "sum/block_set.h"

uint32_t block_set_key(struct block_set *set, const char *name, size_t length) {
  uint32_t key = names_intern(&set->keys, name, length);
  ARRAY_EXTEND(set->key_uses, set->keys.list.count);
  return key;
}

void block_set_note_unknown(struct block_set *set, uint32_t key, const char *source,
                            uint64_t line) {
  struct key_use *use = &set->key_uses.items[key];
  /* The least name, so that the warning does not depend on which thread came first. */
  if (!use->source || (source != use->source && strcmp(source, use->source) < 0)) {
    use->source = source;
    use->line = line;
  }
}

void block_set_add_notes(struct block_set *into, const struct block_set *from, uint32_t *keys) {
  for (size_t i = 0; i < from->keys.list.count; i++) {
    struct name name = from->keys.list.items[i];
    struct key_use use = from->key_uses.items[i];
    uint32_t key = block_set_key(into, name.text, name.length);
    into->key_uses.items[key].disputed |= use.disputed;
    if (use.source)
      block_set_note_unknown(into, key, use.source, use.line);
    if (keys)
      keys[i] = key;
  }
  into->fids_vary |= from->fids_vary;
  probe_table_add(&into->probe_table, &from->probe_table);
  for (int i = 0; i < 2; i++)
    if (!into->probe_form_sources[i])
      into->probe_form_sources[i] = from->probe_form_sources[i];
}

uint64_t flat_function_weight(const struct flat_function *flat, bool samples) {
  uint64_t weight = 0;
  for (size_t i = 0; i < flat->item_count; i++) {
    const struct item *item = &flat->items[i];
    weight = count_add(weight, item_has_weight(item, samples) ? item->counts[samples] : 0);
  }
  return weight;
}

uint64_t block_set_weight(const struct block_set *set, bool samples) {
  uint64_t weight = 0;
  for (size_t i = 0; i < set->functions.count; i++)
    weight = count_add(weight, flat_function_weight(&set->functions.items[i], samples));
  return weight;
}

static void flat_function_free(struct flat_function *flat) {
  if (flat->owns_items)
    free(flat->items);
  free(flat->fine);
}

void block_set_free(struct block_set *set) {
  for (size_t i = 0; i < set->functions.count; i++)
    flat_function_free(&set->functions.items[i]);
  flat_function_free(&set->document);
  free(set->functions.items);
  free(set->items.items);
  names_free(&set->keys);
  free(set->key_uses.items);
  probe_table_free(&set->probe_table);
  arena_free(&set->arena);
  *set = (struct block_set){0};
}
