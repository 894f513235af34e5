/* Inline trees and the `pseudo_probe_desc` table that they point into.
 *
 * A node's `g` is a place in one file's table. So that trees compare and merge across files, a tree
 * is held as text with a line for each node: its origin, a space, and its other keys as YAML. The
 * origin is first the place in decimal, and after probe_tree_resolve() "GUID:CHECKSUM" in hex. */
#ifndef SUM_PROBES_H
#define SUM_PROBES_H
#include "base/map.h"
#include "base/text.h"

struct probe_origin {
  uint64_t guid, checksum;
};

/* Zero is an empty table. */
struct probe_table {
  ARRAY(struct probe_origin) origins; /* In the order of `gs`. */
  struct number_map *places;          /* The first place of each distinct origin. */
};

void probe_table_push(struct probe_table *table, struct probe_origin origin);
/* Adds the origins that `into` lacks. An empty table becomes an exact copy. */
void probe_table_add(struct probe_table *into, const struct probe_table *from);
/* Sorts the table and drops repeats, then writes it as the value of `pseudo_probe_desc`. */
void probe_table_rebuild(struct probe_table *table, struct text *yaml);
void probe_table_free(struct probe_table *table);

/* Replaces places with origins. False if a place lies beyond the table. */
bool probe_tree_resolve(const char *tree, const struct probe_table *table, struct text *resolved);
/* Writes a resolved tree as the value of `inline_tree`, for a table that has its origins. */
void probe_tree_encode(const char *tree, const struct probe_table *table, struct text *yaml);
#endif
