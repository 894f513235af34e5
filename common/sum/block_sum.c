/* A file is added in three steps. Under the lock, its functions and keys get the sum's numbers.
 * Without it, its items are renumbered and sorted. Under the lock again, each function's sorted
 * items are merged into those of the sum. */
#include "sum/block_sum.h"

#include "base/threads.h"

#include <inttypes.h>

static const char other_build[] = "so they are from different builds; merge each build apart, or "
                                  "carry one onto the other with --onto";

struct block_sum *block_sum_new(void) {
  struct block_sum *sum = allocate(1, sizeof *sum);
  pthread_mutex_init(&sum->lock, NULL);
  return sum;
}

void block_sum_free(struct block_sum *sum) {
  if (!sum)
    return;
  block_set_free(&sum->set);
  names_free(&sum->names);
  free(sum->length_sources.items);
  pthread_mutex_destroy(&sum->lock);
  free(sum);
}

static bool refuse(const struct flat_function *kept, const struct flat_function *added,
                   const char *what, struct error *err) {
  bool swap = strcmp(kept->source, added->source) > 0; /* The same words from any thread. */
  const struct flat_function *a = swap ? added : kept, *b = swap ? kept : added;
  return error_at(err, b->source, b->line, "function '%.500s' has %s in %s:%" PRIu64 ", %s",
                  b->name.text, what, a->source, a->line, other_build);
}

static bool same_code(const struct flat_function *kept, const struct flat_function *added,
                      struct error *err) {
  if (!flat_function_has_code(kept) || !flat_function_has_code(added))
    return true;
  if (kept->hash != added->hash)
    return refuse(kept, added, "another hash", err);
  return kept->nblocks == added->nblocks || refuse(kept, added, "another number of blocks", err);
}

static bool refuse_length(const struct block_sum *sum, const struct flat_function *kept,
                          const struct flat_function *added, const struct item *block,
                          struct error *err) {
  struct flat_function giver = *kept;
  for (size_t i = 0; i < sum->length_sources.count; i++) {
    const struct length_source *at = &sum->length_sources.items[i];
    if (at->function == kept - sum->set.functions.items && at->block == item_block(block)) {
      giver.source = at->source;
      giver.line = at->line;
    }
  }
  return refuse(&giver, added, "a block with another number of instructions", err);
}

static bool same_lengths(const struct block_sum *sum, const struct flat_function *kept,
                         const struct flat_function *added, struct error *err) {
  for (const struct item *block = added->items; block < added->items + added->item_count; block++) {
    if (!item_is_block(block) || !block->target || kept->item_count == 0)
      continue;
    const struct item *same =
        bsearch(block, kept->items, kept->item_count, sizeof *block, item_compare);
    if (same && same->target && same->target != block->target)
      return refuse_length(sum, kept, added, block, err);
  }
  return true;
}

bool block_sum_fits(const struct block_sum *sum, const struct block_set *set, struct error *err) {
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *added = &set->functions.items[i];
    uint32_t id = names_find(&sum->names, added->name.text, added->name.length);
    if (id != INDEX_NONE && !(same_code(&sum->set.functions.items[id], added, err) &&
                              same_lengths(sum, &sum->set.functions.items[id], added, err)))
      return false;
  }
  return true;
}

/* What a set's functions and keys are called in the sum. */
struct labels {
  uint32_t *functions, *keys;
  struct block_set *set;
};

static bool admit_function(struct block_sum *sum, const struct flat_function *added, uint32_t *id,
                           struct error *err) {
  *id = names_intern(&sum->names, added->name.text, added->name.length);
  if (*id == sum->set.functions.count)
    *ARRAY_PUSH(sum->set.functions) =
        (struct flat_function){sum->names.list.items[*id], added->fid};
  struct flat_function *kept = &sum->set.functions.items[*id];
  sum->set.fids_vary |= kept->fid != added->fid;
  if (flat_function_has_code(kept))
    return same_code(kept, added, err);
  kept->hash = added->hash;
  kept->nblocks = added->nblocks;
  kept->source = added->source;
  kept->line = added->line;
  return true;
}

static bool has_one_probe_form(const struct block_set *set, struct error *err) {
  const char *const *forms = set->probe_form_sources;
  if (forms[0] && forms[1] && forms[0] != forms[1])
    return error_set(err,
                     "%s has pseudo probes in the form of BOLT 20 and 21 but %s in that of "
                     "22; write both with one llvm-bolt",
                     forms[0], forms[1]);
  return true;
}

static bool admit(struct block_sum *sum, const struct block_set *set, struct labels labels,
                  struct error *err) {
  for (size_t i = 0; i < set->functions.count; i++)
    if (!admit_function(sum, &set->functions.items[i], &labels.functions[i], err))
      return false;
  block_set_add_notes(&sum->set, set, labels.keys);
  return has_one_probe_form(&sum->set, err);
}

static void relabel(struct flat_function *flat, struct labels labels) {
  for (size_t i = 0; i < flat->item_count; i++) {
    struct item *item = &flat->items[i];
    if (item_kind(item) == ITEM_CALL && item->target != NO_FUNCTION)
      item->target = labels.functions[item->target];
    if (item->key)
      item->key = item_key(labels.keys[item_key_name(item)], item_has_counts(item));
  }
  /* Block by block, so that one call with many targets does not make the whole function unsorted.
   */
  bool blocks_rise = true;
  for (size_t first = 0, end = 0; first < flat->item_count; first = end) {
    uint32_t block = item_block(&flat->items[first]);
    blocks_rise &= first == 0 || item_block(&flat->items[first - 1]) < block;
    while (end < flat->item_count && item_block(&flat->items[end]) == block)
      end++;
    sort_nearly_sorted(flat->items + first, end - first, sizeof *flat->items, item_compare);
  }
  if (!blocks_rise)
    sort_nearly_sorted(flat->items, flat->item_count, sizeof *flat->items, item_compare);
}

static void relabel_functions(void *context, size_t first, size_t end) {
  const struct labels *labels = context;
  for (; first < end; first++)
    relabel(&labels->set->functions.items[first], *labels);
}

/* Gives `kept` an empty item for each of the sorted `wanted` ones that it lacks. */
static void insert_missing(struct flat_function *kept, const struct item *wanted, size_t count) {
  struct item *items = reallocate(NULL, kept->item_count + count, sizeof *items);
  fine_count *fine = kept->fine ? allocate(kept->item_count + count, 2 * sizeof *fine) : NULL;
  size_t old = 0, length = 0;
  for (size_t i = 0; i <= count; i++) {
    for (;
         old < kept->item_count && (i == count || item_compare(&kept->items[old], &wanted[i]) <= 0);
         old++) {
      if (fine)
        memcpy(&fine[2 * length], &kept->fine[2 * old], 2 * sizeof *fine);
      items[length++] = kept->items[old];
    }
    if (i < count && (length == 0 || item_compare(&items[length - 1], &wanted[i]) != 0))
      items[length++] =
          (struct item){wanted[i].rank, wanted[i].site,
                        item_is_block(&wanted[i]) ? 0 : wanted[i].target, wanted[i].key};
  }
  if (kept->owns_items)
    free(kept->items);
  free(kept->fine);
  kept->items = reallocate(items, length, sizeof *items);
  kept->owns_items = true;
  kept->fine = fine ? reallocate(fine, length, 2 * sizeof *fine) : NULL;
  kept->item_count = length;
}

/* Address translation writes `insns: 0`, and old releases no block hash: zero yields to a value.
 * A block's hash also covers data addresses, which may move while the code stays. */
static bool reconcile_block(struct block_sum *sum, struct item *kept, const struct item *added) {
  if (kept->target && added->target && kept->target != added->target)
    return false;
  kept->target = MAX(kept->target, added->target);
  sum->block_hashes_vary |= kept->site && added->site && kept->site != added->site;
  if (!kept->site || (added->site && added->site < kept->site))
    kept->site = added->site;
  return true;
}

/* False for two different inline trees: the probes of each point into their own. */
static bool reconcile_value(struct block_set *set, struct item *kept, const struct item *added) {
  int order = kept->value ? strcmp(added->value, kept->value) : -1;
  if (kept->value && order != 0) {
    if (item_is_key(set, kept, ITEM_FUNCTION, KEY_INLINE_TREE))
      return false;
    set->key_uses.items[item_key_name(kept)].disputed = true;
  }
  if (order < 0)
    kept->value = arena_copy_string(&set->arena, added->value);
  return true;
}

static inline bool is_plain_twin(const struct item *a, const struct item *b) {
  return !((a->rank ^ b->rank) | (a->site ^ b->site) | (a->target ^ b->target) | a->key | b->key);
}

static bool absorb(struct block_sum *sum, struct flat_function *kept,
                   const struct flat_function *added, struct weight weight, struct error *err) {
  if (weight_is_fractional(weight) && !kept->fine)
    kept->fine = allocate(kept->item_count, 2 * sizeof *kept->fine);
  size_t at = 0;
  for (size_t i = 0; i < added->item_count; i++) {
    const struct item *item = &added->items[i];
    /* Nearly always, the next item of the sum is this one, and there is nothing to reconcile. */
    if (at + 1 < kept->item_count && weight.whole == 1 &&
        is_plain_twin(&kept->items[at + 1], item)) {
      counter_add(kept->items[++at].counts, NULL, item->counts, WEIGHT_ONE);
      continue;
    }
    int order = 1;
    while (at < kept->item_count && (order = item_compare(&kept->items[at], item)) < 0)
      at++;
    if (order != 0)
      insert_missing(kept, item, added->item_count - i);
    struct item *same = &kept->items[at];
    if (!item_has_counts(item)) {
      if (!reconcile_value(&sum->set, same, item))
        return refuse(kept, added, "another inline tree", err);
      continue;
    }
    if (same->site != item->site || same->target != item->target) {
      if (!same->target && item->target && added->source != kept->source)
        *ARRAY_PUSH(sum->length_sources) =
            (struct length_source){(uint32_t)(kept - sum->set.functions.items), item_block(item),
                                   added->source, added->line};
      if (!reconcile_block(sum, same, item))
        return refuse_length(sum, kept, added, item, err);
    }
    counter_add(same->counts, flat_function_fine(kept, at), item->counts, weight);
  }
  return true;
}

/* The items of a sum's first file stay where they are, unless some must be folded or weighted. */
static bool adopt(struct flat_function *kept, const struct flat_function *added,
                  struct weight weight) {
  if (kept->item_count > 0 || kept->fine || added->owns_items || kept->source != added->source ||
      weight.whole != 1)
    return false;
  for (size_t i = 1; i < added->item_count; i++)
    if (item_compare(&added->items[i - 1], &added->items[i]) == 0)
      return false;
  kept->items = added->items;
  kept->item_count = added->item_count;
  return true;
}

bool block_sum_add(struct block_sum *sum, struct block_set *set, struct weight weight,
                   struct error *err) {
  struct labels labels = {allocate(set->functions.count + set->keys.list.count, sizeof(uint32_t))};
  labels.keys = labels.functions + set->functions.count;
  labels.set = set;
  pthread_mutex_lock(&sum->lock);
  bool ok = admit(sum, set, labels, err);
  pthread_mutex_unlock(&sum->lock);

  /* Sorting needs no lock, and leaves only additions for the part that does. */
  if (ok) {
    threads_share(set->threads, set->functions.count, 256, relabel_functions, &labels);
    relabel(&set->document, labels);
  }

  pthread_mutex_lock(&sum->lock);
  bool adopts = set->items.items && !sum->set.items.items;
  if (adopts) {
    memcpy(&sum->set.items, &set->items, sizeof set->items);
    memset(&set->items, 0, sizeof set->items);
    arena_take(&sum->set.arena, &set->arena);
  }
  for (size_t i = 0; ok && i < set->functions.count; i++) {
    struct flat_function *kept = &sum->set.functions.items[labels.functions[i]];
    const struct flat_function *added = &set->functions.items[i];
    ok = (adopts && adopt(kept, added, weight)) || absorb(sum, kept, added, weight, err);
  }
  ok = ok && absorb(sum, &sum->set.document, &set->document, weight, err);
  pthread_mutex_unlock(&sum->lock);
  free(labels.functions);
  return ok;
}

void block_sum_warn(const struct block_sum *sum, const string_list *sum_keys,
                    string_list *warnings) {
  const struct names *keys = &sum->set.keys;
  uint32_t *order = names_sorted(keys);
  for (size_t i = 0; i < keys->list.count; i++) {
    static const char dispute[] = "inputs disagree on its value, so the least is kept";
    const struct key_use *use = &sum->set.key_uses.items[order[i]];
    const char *name = names_text(keys, order[i]);
    if (use->source)
      strings_add_format(warnings, "%s:%" PRIu64 ": warning: unknown key '%s'; %s%s", use->source,
                         use->line, name,
                         use->disputed                  ? dispute
                         : strings_have(sum_keys, name) ? "it is added up"
                                                        : "it is kept",
                         use->disputed ? " (--sum-key adds numbers instead)" : "");
    else if (use->disputed && strcmp(name, schema[KEY_PROBE_TABLE].name) != 0)
      strings_add_format(warnings, "warning: probe key '%s': %s", name, dispute);
  }
  free(order);
  for (size_t i = 0; i < sum_keys->count; i++)
    if (names_find(keys, sum_keys->items[i], strlen(sum_keys->items[i])) == INDEX_NONE)
      strings_add_format(warnings,
                         "warning: --sum-key %s: it is not among the keys that are unknown",
                         sum_keys->items[i]);
  if (sum->block_hashes_vary)
    strings_add(warnings, "warning: some blocks have the same code but different hashes, as when "
                          "data has moved; the least is kept");
}
