/* Turns a block sum into a profile: rounds the counts, and puts everything in canonical order. */
#include "sum/block_sum.h"

#include "base/threads.h"
#include "model/builder.h"

#include <stdatomic.h>

struct finisher {
  struct block_set *set;
  struct builder builder;
  const char **keys; /* The keys' names, in the profile's arena. */
  const char *table; /* A rebuilt probe table, or NULL if the inputs had only one. */
  struct text scratch;
  atomic_bool saturated;
  pthread_mutex_t lock; /* For the builder's arena. A set with further keys has one thread. */
};

/* Copies an item's counts, rounded. False if they have faded out. */
static inline bool round_item(struct finisher *self, const struct flat_function *flat, size_t item,
                              uint64_t counts[2]) {
  memcpy(counts, flat->items[item].counts, sizeof flat->items->counts);
  bool saturated = false, alive = counter_round(counts, flat_function_fine(flat, item), &saturated);
  if (saturated)
    self->saturated = true;
  return alive;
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

static const char *value_of(struct finisher *self, const struct flat_function *flat, size_t at) {
  const struct item *item = &flat->items[at];
  const char *name = self->keys[item_key_name(item)];
  enum key key = schema_find((enum level)item_kind(item), name, strlen(name));
  struct text *text = &self->scratch;
  text->length = 0;
  if (item_has_counts(item)) {
    uint64_t counts[2];
    round_item(self, flat, at, counts);
    text_add_decimal(text, counts[0]);
  } else if (key == KEY_INLINE_TREE) {
    probe_tree_encode(item->value, &self->set->probe_table, text);
  } else {
    text_add_string(text, key == KEY_PROBE_TABLE && self->table ? self->table : item->value);
  }
  return arena_copy(&self->builder.arena, text->bytes, text->length);
}

/* Takes the run of keyed items of `kind` that starts at `*at`. */
static const struct attribute *take_attributes(struct finisher *self,
                                               const struct flat_function *flat,
                                               enum item_kind kind, size_t *at) {
  size_t count = 0;
  while (*at + count < flat->item_count && flat->items[*at + count].key &&
         item_kind(&flat->items[*at + count]) == kind)
    count++;
  if (count == 0)
    return NULL;
  struct attribute *list = arena_allocate(&self->builder.arena, count, sizeof *list);
  for (size_t i = 0; i < count; i++, ++*at)
    list[i] = (struct attribute){NULL, self->keys[item_key_name(&flat->items[*at])],
                                 value_of(self, flat, *at)};
  enum level level = (enum level)kind;
  qsort_r(list, count, sizeof *list, compare_attributes, &level);
  for (size_t i = 1; i < count; i++)
    list[i - 1].next = &list[i];
  return list;
}

/* Where the next function's blocks, calls and successors go. */
struct room {
  struct block *blocks;
  struct call *calls;
  struct successor *successors;
};

static void fill_function(struct finisher *self, const struct flat_function *flat,
                          struct function *function, struct room *room) {
  *function = (struct function){function->name, .fid = flat->fid, .nblocks = flat->nblocks,
                                .hash = flat->hash, .blocks = room->blocks};
  struct call *calls = room->calls;
  struct successor *successors = room->successors;
  struct block *block = function->blocks;
  for (size_t at = 0; at < flat->item_count;) {
    const struct item *item = &flat->items[at];
    uint64_t counts[2];
    round_item(self, flat, at++, counts);
    uint64_t first = counts[0], second = counts[1];
    bool keyed = at < flat->item_count && flat->items[at].key;
    const struct attribute *attributes =
        keyed ? take_attributes(self, flat, item_kind(item), &at) : NULL;
    if (item_kind(item) == ITEM_FUNCTION) {
      function->exec_count = first;
      function->extern_count = second;
      function->attributes = attributes;
    } else if (item_kind(item) == ITEM_BLOCK) {
      block = &function->blocks[function->block_count++];
      *block = (struct block){item_block(item), item->target, item->site, first, second,
                              successors,       calls,        0,          0,     attributes};
    } else if (item_kind(item) == ITEM_CALL) {
      *calls++ = (struct call){(uint32_t)(item->site >> 32),
                               item->target,
                               (uint32_t)item->site,
                               first,
                               second,
                               attributes};
      block->call_count++;
    } else {
      *successors++ = (struct successor){item->target, first, second, attributes};
      block->successor_count++;
    }
  }
  *room = (struct room){room->blocks + function->block_count, calls, successors};
}

static void fill_functions(void *context, size_t first, size_t end) {
  struct finisher *self = context;
  const struct flat_function *flats = self->set->functions.items;
  const uint32_t *numbers = self->builder.own_names.items;
  size_t totals[ITEM_SUCCESSOR + 1] = {0};
  for (size_t f = first; f < end; f++)
    for (const struct item *item = flats[numbers[f]].items,
                           *last = item + flats[numbers[f]].item_count;
         item < last; item++)
      totals[item_kind(item)] += item->key == 0;
  struct arena *arena = &self->builder.arena;
  pthread_mutex_lock(&self->lock);
  struct room room = {arena_allocate(arena, totals[ITEM_BLOCK], sizeof(struct block)),
                      arena_allocate(arena, totals[ITEM_CALL], sizeof(struct call)),
                      arena_allocate(arena, totals[ITEM_SUCCESSOR], sizeof(struct successor))};
  pthread_mutex_unlock(&self->lock);
  for (size_t f = first; f < end; f++)
    fill_function(self, &flats[numbers[f]], &self->builder.functions.items[f], &room);
}

/* True if some of the function's counters have faded out, and none has a count left. */
static bool has_faded(struct finisher *self, const struct flat_function *flat) {
  bool faded = false;
  for (size_t i = 0; flat->fine && i < flat->item_count; i++) {
    uint64_t counts[2] = {0};
    faded |= item_has_counts(&flat->items[i]) && !round_item(self, flat, i, counts);
    if (counts[0] || counts[1])
      return false;
  }
  return faded;
}

static int compare_fids(const void *a, const void *b) {
  return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool fids_pair_with_names(const struct block_set *set) {
  uint32_t *fids = allocate(set->functions.count + 1, sizeof *fids); /* With a 0, which is taken. */
  for (size_t i = 0; i < set->functions.count; i++)
    fids[i + 1] = set->functions.items[i].fid;
  sort_nearly_sorted(fids, set->functions.count + 1, sizeof *fids, compare_fids);
  bool paired = !set->fids_vary;
  for (size_t i = 0; i < set->functions.count; i++)
    paired &= fids[i] != fids[i + 1];
  free(fids);
  return paired;
}

static void take_keys(struct finisher *self) {
  struct block_set *set = self->set;
  struct arena *arena = &self->builder.arena;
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

void block_sum_to_profile(struct block_sum *sum, struct profile *profile, bool *saturated) {
  struct block_set *set = &sum->set;
  struct finisher self = {set, {.threads = set->threads}, .lock = PTHREAD_MUTEX_INITIALIZER};
  take_keys(&self);
  bool keep_fids = fids_pair_with_names(set);
  for (size_t i = 0; i < set->functions.count; i++) {
    struct flat_function *flat = &set->functions.items[i];
    builder_callee(&self.builder, flat->name.text, flat->name.length); /* Its number is `i`. */
    if (!has_faded(&self, flat))
      builder_add_function(&self.builder, flat->name.text, flat->name.length);
  }
  threads_share(set->keys.list.count ? 1 : set->threads, self.builder.functions.count, 64,
                fill_functions, &self);
  size_t at = 0;
  profile->attributes = take_attributes(&self, &set->document, ITEM_TOP, &at);
  profile->header_attributes = take_attributes(&self, &set->document, ITEM_HEADER, &at);
  builder_finish(&self.builder, profile);
  for (uint32_t f = 0; f < profile->function_count && !keep_fids; f++)
    profile->functions[f].fid = f + 1;
  *saturated |= self.saturated;
  free(self.keys);
  text_free(&self.scratch);
}

/* The functions, and after them the keys outside of any. */
static const struct flat_function *flat_at(const struct block_set *set, size_t index) {
  return index < set->functions.count ? &set->functions.items[index] : &set->document;
}

uint64_t block_sum_largest(const struct block_sum *sum) {
  struct finisher self = {0};
  uint64_t largest = 0, counts[2];
  for (size_t f = 0; f <= sum->set.functions.count; f++) {
    const struct flat_function *flat = flat_at(&sum->set, f);
    for (size_t i = 0; i < flat->item_count; i++)
      if (item_has_counts(&flat->items[i]) && round_item(&self, flat, i, counts))
        largest = MAX(largest, MAX(counts[0], counts[1]));
  }
  return largest;
}

void block_sum_magnify(struct block_sum *sum, uint64_t factor) {
  for (size_t f = 0; f <= sum->set.functions.count; f++) {
    const struct flat_function *flat = flat_at(&sum->set, f);
    for (size_t i = 0; i < flat->item_count; i++)
      if (item_has_counts(&flat->items[i]))
        counter_multiply(flat->items[i].counts, flat_function_fine(flat, i), factor);
  }
}
