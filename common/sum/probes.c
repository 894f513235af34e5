#include "sum/probes.h"

void probe_table_push(struct probe_table *table, struct probe_origin origin) {
  number_map_add(&table->places, origin.guid, origin.checksum, table->origins.count);
  *ARRAY_PUSH(table->origins) = origin;
}

static void push_new(struct probe_table *table, struct probe_origin origin) {
  if (!number_map_find(table->places, origin.guid, origin.checksum))
    probe_table_push(table, origin);
}

void probe_table_add(struct probe_table *into, const struct probe_table *from) {
  bool copy = into->origins.count == 0;
  for (size_t i = 0; i < from->origins.count; i++)
    (copy ? probe_table_push : push_new)(into, from->origins.items[i]);
}

static int compare_origins(const void *left, const void *right) {
  const struct probe_origin *a = left, *b = right;
  return a->guid != b->guid ? COMPARE(a->guid, b->guid) : COMPARE(a->checksum, b->checksum);
}

static void add_hex_element(struct text *list, uint64_t value) {
  text_add_string(list, list->length ? ", 0x" : "0x");
  text_add_hex(list, value, true);
}

void probe_table_rebuild(struct probe_table *table, struct text *yaml) {
  struct probe_table old = *table;
  *table = (struct probe_table){0};
  sort(old.origins.items, old.origins.count, sizeof *old.origins.items, compare_origins);
  for (size_t i = 0; i < old.origins.count; i++)
    push_new(table, old.origins.items[i]);
  probe_table_free(&old);

  struct text guids = {0}, indices = {0}, checksums = {0};
  struct number_map *seen = NULL;
  for (size_t i = 0; i < table->origins.count; i++) {
    struct probe_origin origin = table->origins.items[i];
    if (number_map_add(&seen, origin.checksum, 0, HASH_COUNT(seen)))
      add_hex_element(&checksums, origin.checksum);
    add_hex_element(&guids, origin.guid);
    text_add_format(&indices, "%s%u", i ? ", " : "",
                    (unsigned)number_map_find(seen, origin.checksum, 0)->value);
  }
  text_add_format(yaml, "{ gs: [ %s ], gh: [ %s ], hs: [ %s ] }", text_string(&guids),
                  text_string(&indices), text_string(&checksums));
  number_map_free(&seen);
  text_free(&guids);
  text_free(&indices);
  text_free(&checksums);
}

void probe_table_free(struct probe_table *table) {
  free(table->origins.items);
  number_map_free(&table->places);
  *table = (struct probe_table){0};
}

bool probe_tree_resolve(const char *tree, const struct probe_table *table, struct text *resolved) {
  while (*tree) {
    char *rest;
    size_t place = strtoul(tree, &rest, 10);
    if (place >= table->origins.count)
      return false;
    text_add_hex(resolved, table->origins.items[place].guid, true);
    text_add_char(resolved, ':');
    text_add_hex(resolved, table->origins.items[place].checksum, true);
    tree = strchr(rest, '\n') + 1;
    text_add(resolved, rest, (size_t)(tree - rest));
  }
  return true;
}

void probe_tree_encode(const char *tree, const struct probe_table *table, struct text *yaml) {
  uint32_t previous = 0; /* A node leaves out a `g` that repeats the one before. */
  for (const char *opening = "[ { "; *tree; opening = ", { ") {
    char *rest;
    struct probe_origin origin;
    origin.guid = strtoull(tree, &rest, 16);
    origin.checksum = strtoull(rest + 1, &rest, 16);
    uint32_t place = (uint32_t)number_map_find(table->places, origin.guid, origin.checksum)->value;
    size_t length = strcspn(++rest, "\n");
    text_add_string(yaml, opening);
    if (place != previous)
      text_add_format(yaml, "g: %u%s", place, length ? ", " : "");
    text_add(yaml, rest, length);
    text_add_string(yaml, " }");
    previous = place;
    tree = rest + length + 1;
  }
  text_add_string(yaml, " ]");
}
