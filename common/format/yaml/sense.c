#include "format/yaml/sense.h"

#include <inttypes.h>

/* One function. A block's own item comes before those of its calls and successors. */
struct scope {
  const struct header *header;
  const struct entry *entry;
  const struct item *items;
  const uint64_t *lines;
  struct read_log *log;
};

static void check_identities(const struct block_set *set, struct read_log *log) {
  const struct entry *entries = set->entries.items;
  struct index names = {0}, fids = {0};
  for (uint32_t i = 0; i < set->entries.count; i++) {
    const struct entry *entry = &entries[i];
    struct index_probe probe =
        index_probe(&names, hash_bytes(entry->name.text, entry->name.length));
    uint32_t earlier;
    while ((earlier = index_next(&names, &probe)) != INDEX_NONE &&
           strcmp(entries[earlier].name.text, entry->name.text) != 0)
      continue;
    if (earlier == INDEX_NONE)
      index_insert(&names, &probe, i);
    else
      read_log_describe(log, QUIRK_REPEATED_NAME, entry->line,
                        "the name '%.200s' is on line %" PRIu64 " too", entry->name.text,
                        entries[earlier].line);
    if (entry->fid == 0) {
      read_log_quirk(log, QUIRK_ZERO_FID, entry->line);
      continue;
    }
    earlier = yaml_find_fid(&fids, entries, entry->fid, &probe);
    if (earlier == INDEX_NONE)
      index_insert(&fids, &probe, i);
    else
      read_log_describe(log, QUIRK_REPEATED_FID, entry->line,
                        "'%.200s' has the fid %u of '%.200s' on line %" PRIu64, entry->name.text,
                        entry->fid, entries[earlier].name.text, entries[earlier].line);
  }
  index_free(&names);
  index_free(&fids);
}

static void note_beyond(const struct scope *scope, size_t at, enum quirk quirk, uint32_t block) {
  read_log_describe(scope->log, quirk, scope->lines[at],
                    "%s %u of '%.200s' lies beyond its nblocks, %u",
                    level_name((enum level)item_kind(&scope->items[at])), block,
                    scope->entry->name.text, scope->entry->nblocks);
}

static void check_edge(const struct scope *scope, size_t at) {
  const struct item *item = &scope->items[at];
  if (item->counts[1] > item->counts[0])
    read_log_quirk(scope->log, QUIRK_MORE_MISPREDICTIONS, scope->lines[at]);
  if (scope->header->samples && item->counts[0])
    read_log_describe(scope->log, QUIRK_COUNTS_OF_OTHER_KIND, scope->lines[at],
                      "a branch or a call is counted, but the flags say 'sample'");
  if (item_kind(item) == ITEM_SUCCESSOR && item->target >= scope->entry->nblocks)
    note_beyond(scope, at, QUIRK_SUCCESSOR_BEYOND, item->target);
}

/* A depth-first walk gives the next number to a successor, if any is still without one. Address
 * translation lists only some successors, and writes `insns: 0`. */
static bool defies_depth_first(const struct scope *scope, size_t at) {
  const struct item *block = &scope->items[at];
  uint32_t id = item_block(block), next = UINT32_MAX;
  for (const struct item *item = block + 1; item < scope->items + scope->entry->item_count &&
                                            (item->key || item_kind(item) != ITEM_BLOCK);
       item++)
    if (!item->key && item_kind(item) == ITEM_SUCCESSOR && item->target > id)
      next = MIN(next, item->target);
  return block->site && block->target && next != UINT32_MAX && next != id + 1;
}

static void check_block(const struct scope *scope, size_t at) {
  const struct item *item = &scope->items[at];
  const struct header *header = scope->header;
  if (item_block(item) >= scope->entry->nblocks)
    note_beyond(scope, at, QUIRK_BLOCK_BEYOND, item_block(item));
  if (!header->samples && item->counts[1])
    read_log_describe(scope->log, QUIRK_COUNTS_OF_OTHER_KIND, scope->lines[at],
                      "the block has 'events', but the flags lack 'sample'");
  if (header->xxh3 && header->dfs_order && defies_depth_first(scope, at))
    read_log_quirk(scope->log, QUIRK_NOT_DEPTH_FIRST, scope->lines[at]);
}

/* BOLT adds the edges of a repeated block, but its own count replaces the earlier one. */
static void check_repeated_blocks(const struct scope *scope) {
  struct names counted = {0};
  for (size_t at = 0; at < scope->entry->item_count; at++) {
    const struct item *item = &scope->items[at];
    uint32_t id = item_block(item);
    if (item->key || item_kind(item) != ITEM_BLOCK)
      continue;
    if (names_find(&counted, &id, sizeof id) != INDEX_NONE)
      read_log_describe(scope->log, QUIRK_REPEATED_BLOCK, scope->lines[at],
                        "block %u of '%.200s' stands twice", id, scope->entry->name.text);
    else if (item->counts[scope->header->samples])
      names_intern(&counted, &id, sizeof id);
  }
  names_free(&counted);
}

static void check_function(const struct scope *scope) {
  if (scope->items[0].counts[0] == UINT64_MAX)
    read_log_quirk(scope->log, QUIRK_NO_PROFILE_MARKER, scope->entry->line);
  uint64_t last_block = 0;
  bool blocks_rise = true;
  for (size_t at = 1; at < scope->entry->item_count; at++) {
    const struct item *item = &scope->items[at];
    if (item->key)
      continue;
    if (item_kind(item) != ITEM_BLOCK) {
      check_edge(scope, at);
      continue;
    }
    check_block(scope, at);
    blocks_rise &= item->rank > last_block;
    last_block = item->rank;
  }
  if (!blocks_rise)
    check_repeated_blocks(scope);
}

void yaml_sense_check(const struct yaml_document *document, struct read_log *log) {
  const struct block_set *set = &document->set;
  check_identities(set, log);
  for (size_t i = 0, first = 0; i < set->entries.count; first += set->entries.items[i++].item_count)
    check_function(&(struct scope){&document->header, &set->entries.items[i],
                                   document->items.items + first,
                                   document->item_lines.items + first, log});
}
