#include "format/yaml/lint.h"

#include "base/map.h"

#include <inttypes.h>

/* One function. A block's own item comes before those of its calls and successors. */
struct scope {
  const struct header *header;
  const struct flat_function *flat;
  const struct item *items;
  const uint64_t *lines;
  struct lint_log *log;
};

struct known_function {
  const struct flat_function *flat;
  UT_hash_handle by_name, by_fid;
};

static void lint_identities(const struct block_set *set, struct lint_log *log) {
  struct known_function *list = allocate(set->functions.count, sizeof *list);
  struct known_function *names = NULL, *fids = NULL, *earlier;
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *flat = list[i].flat = &set->functions.items[i];
    HASH_FIND(by_name, names, flat->name.text, flat->name.length, earlier);
    if (earlier)
      lint_log_describe(log, QUIRK_REPEATED_NAME, flat->line,
                        "the name '%.200s' is on line %" PRIu64 " too", flat->name.text,
                        earlier->flat->line);
    else
      HASH_ADD_KEYPTR(by_name, names, flat->name.text, flat->name.length, &list[i]);
    HASH_FIND(by_fid, fids, &flat->fid, sizeof flat->fid, earlier);
    if (flat->fid == 0)
      lint_log_quirk(log, QUIRK_ZERO_FID, flat->line);
    else if (earlier)
      lint_log_describe(log, QUIRK_REPEATED_FID, flat->line,
                        "'%.200s' has the fid %u of '%.200s' on line %" PRIu64, flat->name.text,
                        flat->fid, earlier->flat->name.text, earlier->flat->line);
    else
      HASH_ADD_KEYPTR(by_fid, fids, &flat->fid, sizeof flat->fid, &list[i]);
  }
  HASH_CLEAR(by_name, names);
  HASH_CLEAR(by_fid, fids);
  free(list);
}

static void note_beyond(const struct scope *scope, size_t at, enum quirk quirk, uint32_t block) {
  lint_log_describe(scope->log, quirk, scope->lines[at],
                    "%s %u of '%.200s' lies beyond its nblocks, %u",
                    level_name((enum level)item_kind(&scope->items[at])), block,
                    scope->flat->name.text, scope->flat->nblocks);
}

static void lint_edge(const struct scope *scope, size_t at) {
  const struct item *item = &scope->items[at];
  if (item->counts[1] > item->counts[0])
    lint_log_quirk(scope->log, QUIRK_MORE_MISPREDICTIONS, scope->lines[at]);
  if (scope->header->samples && item->counts[0])
    lint_log_describe(scope->log, QUIRK_COUNTS_OF_OTHER_KIND, scope->lines[at],
                      "a branch or a call is counted, but the flags say 'sample'");
  if (item_kind(item) == ITEM_SUCCESSOR && item->target >= scope->flat->nblocks)
    note_beyond(scope, at, QUIRK_SUCCESSOR_BEYOND, item->target);
}

/* A depth-first walk gives the next number to a successor, if any is still without one. Address
 * translation lists only some successors, and writes `insns: 0`. */
static bool defies_depth_first(const struct scope *scope, size_t at) {
  const struct item *block = &scope->items[at];
  uint32_t id = item_block(block), next = UINT32_MAX;
  for (const struct item *item = block + 1; item < scope->items + scope->flat->item_count &&
                                            (item->key || item_kind(item) != ITEM_BLOCK);
       item++)
    if (!item->key && item_kind(item) == ITEM_SUCCESSOR && item->target > id)
      next = MIN(next, item->target);
  return block->site && block->target && next != UINT32_MAX && next != id + 1;
}

static void lint_block(const struct scope *scope, size_t at) {
  const struct item *item = &scope->items[at];
  const struct header *header = scope->header;
  if (item_block(item) >= scope->flat->nblocks)
    note_beyond(scope, at, QUIRK_BLOCK_BEYOND, item_block(item));
  if (!header->samples && item->counts[1])
    lint_log_describe(scope->log, QUIRK_COUNTS_OF_OTHER_KIND, scope->lines[at],
                      "the block has 'events', but the flags lack 'sample'");
  if (header->xxh3 && header->dfs_order && defies_depth_first(scope, at))
    lint_log_quirk(scope->log, QUIRK_NOT_DEPTH_FIRST, scope->lines[at]);
}

/* BOLT adds the edges of a repeated block, but its own count replaces the earlier one. */
static void lint_repeated_blocks(const struct scope *scope) {
  struct number_map *counted = NULL;
  for (size_t at = 0; at < scope->flat->item_count; at++) {
    const struct item *item = &scope->items[at];
    uint32_t id = item_block(item);
    if (item->key || item_kind(item) != ITEM_BLOCK)
      continue;
    if (number_map_find(counted, id, 0))
      lint_log_describe(scope->log, QUIRK_REPEATED_BLOCK, scope->lines[at],
                        "block %u of '%.200s' stands twice", id, scope->flat->name.text);
    else if (item->counts[scope->header->samples])
      number_map_add(&counted, id, 0, 0);
  }
  number_map_free(&counted);
}

static void lint_function(const struct scope *scope) {
  if (scope->items[0].counts[0] == UINT64_MAX)
    lint_log_quirk(scope->log, QUIRK_NO_PROFILE_MARKER, scope->flat->line);
  uint64_t last_block = 0;
  bool blocks_rise = true;
  for (size_t at = 1; at < scope->flat->item_count; at++) {
    const struct item *item = &scope->items[at];
    if (item->key)
      continue;
    if (item_kind(item) != ITEM_BLOCK) {
      lint_edge(scope, at);
      continue;
    }
    lint_block(scope, at);
    blocks_rise &= item->rank > last_block;
    last_block = item->rank;
  }
  if (!blocks_rise)
    lint_repeated_blocks(scope);
}

void yaml_lint(const struct yaml_document *document, struct lint_log *log) {
  const struct block_set *set = &document->set;
  lint_identities(set, log);
  for (size_t i = 0, first = 0; i < set->functions.count;
       first += set->functions.items[i++].item_count)
    lint_function(&(struct scope){&document->header, &set->functions.items[i],
                                  document->set.items.items + first,
                                  document->item_lines.items + first, log});
}
