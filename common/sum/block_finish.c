/* Turns a block sum into a profile: rounds the counts, and puts everything in canonical order. */
#include "sum/block_sum.h"

#include "model/schema.h"
#include "model/trim.h"

struct finisher {
  struct block_set *set;
  struct profile *profile;
  uint32_t *numbers; /* The function that each entry becomes. */
  const char **keys; /* The keys' names, in the profile's arena. */
  const char *table; /* A rebuilt probe table, or NULL if the inputs had only one. */
  struct text scratch;
  bool saturated;
};

static uint64_t rounded(struct finisher *self, const struct entry *entry, size_t item, int which) {
  uint64_t whole = entry->items[item].counts[which];
  if (!entry->fine && whole <= COUNT_MAX)
    return whole;
  return count_round(whole, entry->fine ? entry->fine[2 * item + which] : 0, &self->saturated);
}

/* Known keys in the schema's order, then unknown ones by name. */
static int compare_keys(enum level level, const char *a, const char *b) {
  enum key left = schema_find(level, a, strlen(a)), right = schema_find(level, b, strlen(b));
  return left != right ? COMPARE(left, right) : strcmp(a, b);
}

static int compare_attributes(const void *a, const void *b, void *level) {
  return compare_keys(*(enum level *)level, ((const struct attribute *)a)->key,
                      ((const struct attribute *)b)->key);
}

static const char *value_of(struct finisher *self, const struct entry *entry, size_t at) {
  const struct item *item = &entry->items[at];
  const char *name = self->keys[item_key_name(item)];
  enum key key = schema_find((enum level)item_kind(item), name, strlen(name));
  struct text *text = &self->scratch;
  text->length = 0;
  if (item_has_counts(item))
    text_add_decimal(text, rounded(self, entry, at, 0));
  else if (key == KEY_INLINE_TREE)
    probe_tree_encode(item->value, &self->set->probe_table, text);
  else
    text_add_string(text, key == KEY_PROBE_TABLE && self->table ? self->table : item->value);
  return arena_copy(&self->profile->arena, text->bytes, text->length);
}

/* Takes the run of keyed items of `kind` that starts at `*at`. */
static const struct attribute *take_attributes(struct finisher *self, const struct entry *entry,
                                               enum item_kind kind, size_t *at) {
  size_t count = 0;
  while (*at + count < entry->item_count && entry->items[*at + count].key &&
         item_kind(&entry->items[*at + count]) == kind)
    count++;
  if (count == 0)
    return NULL;
  struct attribute *list = arena_allocate(&self->profile->arena, count, sizeof *list);
  for (size_t i = 0; i < count; i++, ++*at)
    list[i] = (struct attribute){NULL, self->keys[item_key_name(&entry->items[*at])],
                                 value_of(self, entry, *at)};
  enum level level = (enum level)kind;
  qsort_r(list, count, sizeof *list, compare_attributes, &level);
  for (size_t i = 1; i < count; i++)
    list[i - 1].next = &list[i];
  return list;
}

static void make_function(struct finisher *self, const struct entry *entry,
                          struct function *function) {
  struct arena *arena = &self->profile->arena;
  size_t totals[ITEM_SUCCESSOR + 1] = {0};
  for (size_t i = 0; i < entry->item_count; i++)
    totals[item_kind(&entry->items[i])] += entry->items[i].key == 0;
  *function =
      (struct function){.name = arena_copy(arena, entry->name.text, entry->name.length),
                        .fid = entry->fid,
                        .nblocks = entry->nblocks,
                        .hash = entry->hash,
                        .blocks = arena_allocate(arena, totals[ITEM_BLOCK], sizeof(struct block))};
  struct call *calls = arena_allocate(arena, totals[ITEM_CALL], sizeof *calls);
  struct successor *successors = arena_allocate(arena, totals[ITEM_SUCCESSOR], sizeof *successors);

  struct block *block = function->blocks;
  for (size_t at = 0; at < entry->item_count;) {
    const struct item *item = &entry->items[at];
    uint64_t first = rounded(self, entry, at, 0), second = rounded(self, entry, at, 1);
    at++;
    const struct attribute *attributes = take_attributes(self, entry, item_kind(item), &at);
    if (item_kind(item) == ITEM_FUNCTION) {
      function->exec_count = first;
      function->extern_count = second;
      function->attributes = attributes;
    } else if (item_kind(item) == ITEM_BLOCK) {
      block = &function->blocks[function->block_count++];
      *block = (struct block){item_block(item), item->target, item->site, first, second,
                              successors,       calls,        0,          0,     attributes};
    } else if (item_kind(item) == ITEM_CALL) {
      uint32_t callee = item->target == NO_FUNCTION ? NO_FUNCTION : self->numbers[item->target];
      *calls++ = (struct call){
          (uint32_t)(item->site >> 32), callee, (uint32_t)item->site, first, second, attributes};
      block->call_count++;
    } else {
      *successors++ = (struct successor){item->target, first, second, attributes};
      block->successor_count++;
    }
  }
  for (uint32_t b = 0; b < function->block_count; b++)
    sort_nearly_sorted(function->blocks[b].calls, function->blocks[b].call_count,
                       sizeof(struct call), call_compare);
}

/* True if weights have worn the function's counts down to nothing. BOLT would still take it for
 * profiled, and a rolling profile would never shrink. */
static bool has_faded(struct finisher *self, const struct entry *entry) {
  bool had_counts = false;
  for (size_t i = 0; entry->fine && i < 2 * entry->item_count; i++) {
    if (item_has_counts(&entry->items[i / 2]) && rounded(self, entry, i / 2, (int)(i % 2)) > 0)
      return false;
    had_counts |= entry->fine[i] != 0;
  }
  return had_counts;
}

static bool fids_pair_with_names(const struct block_set *set) {
  struct names seen = {0};
  bool paired = !set->fids_vary;
  for (size_t i = 0; paired && i < set->entries.count; i++) {
    uint32_t fid = set->entries.items[i].fid;
    paired = fid != 0 && names_intern(&seen, &fid, sizeof fid) == i;
  }
  names_free(&seen);
  return paired;
}

static void take_keys(struct finisher *self) {
  struct block_set *set = self->set;
  struct arena *arena = &self->profile->arena;
  self->keys = allocate(set->keys.list.count, sizeof *self->keys);
  for (uint32_t i = 0; i < set->keys.list.count; i++) {
    self->keys[i] = arena_copy_string(arena, names_text(&set->keys, i));
    if (set->key_uses.items[i].disputed &&
        strcmp(self->keys[i], schema[KEY_PROBE_TABLE].name) == 0) {
      probe_table_rebuild(&set->probe_table, &self->scratch);
      self->table = arena_copy_string(arena, text_string(&self->scratch));
    }
  }
}

void block_sum_to_profile(struct block_sum *sum, bool keep, struct profile *profile,
                          bool *saturated) {
  struct block_set *set = &sum->set;
  uint32_t count = (uint32_t)set->entries.count;
  struct finisher self = {set, profile, allocate(count, sizeof(uint32_t))};
  uint32_t *order = names_sorted(&sum->names);
  for (uint32_t f = 0; f < count; f++)
    self.numbers[order[f]] = f;
  free(order);
  take_keys(&self);

  bool keep_fids = fids_pair_with_names(set);
  profile->functions = arena_allocate(&profile->arena, count, sizeof *profile->functions);
  profile->function_count = count;
  bool *alive = allocate(count, sizeof *alive), all_alive = true;
  for (uint32_t i = 0; i < count; i++) {
    struct entry *entry = &set->entries.items[i];
    struct function *function = &profile->functions[self.numbers[i]];
    make_function(&self, entry, function);
    all_alive &= alive[self.numbers[i]] = keep || !has_faded(&self, entry);
    if (!keep_fids)
      function->fid = self.numbers[i] + 1;
    if (!keep) {
      free(entry->items);
      free(entry->fine);
      *entry = (struct entry){entry->name};
    }
  }
  if (!all_alive)
    profile_trim_functions(profile, alive);
  free(alive);
  size_t at = 0;
  profile->attributes = take_attributes(&self, &set->document, ITEM_TOP, &at);
  profile->header_attributes = take_attributes(&self, &set->document, ITEM_HEADER, &at);
  profile_measure(profile);
  *saturated |= self.saturated;
  free(self.numbers);
  free(self.keys);
  text_free(&self.scratch);
}
