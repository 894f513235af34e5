#include "compare/match_features.h"

#include "compare/block_match.h"
#include "compare/match_keys.h"
#include "compare/match_names.h"
#include "compare/match_passes.h"

#include <math.h>

/* Keeps equal values of different meaning apart. */
enum tag {
  TAG_HASH,
  TAG_BLOCK_TOTAL,
  TAG_LOOSE,
  TAG_STRONG,
  TAG_SURROUNDINGS,
  TAG_OFFSETS,
  TAG_DISTANCE,
  TAG_CALLEE,
  TAG_CALLER,
  TAG_CALL_SITE,
  TAG_CALL_BEFORE,
  TAG_CALL_AFTER,
  TAG_WORD,
};

struct holder {
  struct feature_index *index;
  enum side side;
  uint32_t function;
};

static void add_feature(struct holder holder, enum tag tag, uint64_t value) {
  struct feature_index *index = holder.index;
  uint64_t key = keys_join(tag, value);
  struct index_probe probe = index_probe(&index->by_key, key);
  uint32_t id;
  while ((id = index_next(&index->by_key, &probe)) != INDEX_NONE &&
         index->features.items[id].key != key)
    continue;
  if (id == INDEX_NONE) {
    id = (uint32_t)index->features.count;
    index_insert(&index->by_key, &probe, id);
    enum aspect aspect = tag == TAG_WORD     ? ASPECT_NAME
                         : tag >= TAG_CALLEE ? ASPECT_NEIGHBOURS
                                             : ASPECT_CODE;
    *ARRAY_PUSH(index->features) = (struct feature){.key = key, .aspect = aspect};
  }
  *ARRAY_PUSH(index->descriptions[holder.side][holder.function].features) = id;
}

/* The same number on both sides for a paired function; NO_FUNCTION for any other. */
static uint32_t pair_number(const struct matching *matching, enum side side, uint32_t function) {
  if (function == NO_FUNCTION || match_is_open(matching, side, function))
    return NO_FUNCTION;
  return side == OLD ? function : matching->partners[NEW][function].function;
}

static void describe_blocks(struct holder holder, const struct function *function) {
  bool hashed = holder.index->matching->hashes_comparable;
  if (hashed && function->hash)
    add_feature(holder, TAG_HASH, function->hash);
  add_feature(holder, TAG_BLOCK_TOTAL, function->block_total);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    if (!hashed || !block->hash) {
      add_feature(holder, TAG_OFFSETS, keys_join(block->id, block->instructions));
      continue;
    }
    add_feature(holder, TAG_LOOSE, keys_join(block->hash & BLOCK_LOOSE, block->instructions));
    add_feature(holder, TAG_STRONG, block->hash & (BLOCK_LOOSE | BLOCK_STRONG));
    add_feature(holder, TAG_SURROUNDINGS, block->hash & (BLOCK_LOOSE | BLOCK_NEIGHBOURS));
  }
}

static void describe_records(struct holder holder, const struct function *function) {
  for (size_t i = 0; i < function->record_count; i++) {
    const struct record *record = &function->records[i];
    add_feature(holder, TAG_OFFSETS, keys_join(record->from_offset, record->to_offset));
    /* Unlike offsets, the distance between two branches outlasts a change above them. */
    if (i > 0 && record->from_offset != record[-1].from_offset)
      add_feature(holder, TAG_DISTANCE, record->from_offset - record[-1].from_offset);
  }
}

static void describe_arcs(struct holder holder, enum tag tag, const struct arc *arcs,
                          uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t number = pair_number(holder.index->matching, holder.side, arcs[i].function);
    if (number != NO_FUNCTION)
      add_feature(holder, tag, number);
  }
}

static void describe_open(struct holder holder, const struct function *function, word_list *words) {
  const struct profile *const *profiles = holder.index->matching->profiles;
  if (profiles[OLD]->header.format == profiles[NEW]->header.format) {
    if (profile_has_blocks(profiles[OLD]))
      describe_blocks(holder, function);
    describe_records(holder, function);
  }
  describe_arcs(holder, TAG_CALLEE, function->callees, function->callee_count);
  describe_arcs(holder, TAG_CALLER, function->callers, function->caller_count);
  words->count = 0;
  name_add_words(words, function->name);
  for (size_t i = 0; i < words->count; i++)
    add_feature(holder, TAG_WORD, words->items[i]);
}

/* Open functions with the same code and the same caller differ in where it calls them. */
struct call_walk {
  struct holder caller;
  uint32_t last_paired; /* The pair number of the last callee that has one. */
  uint32_t last_open;   /* The callee just before, if it is open. */
};

static void describe_call(struct call_walk *walk, uint32_t callee, uint64_t site) {
  if (callee == NO_FUNCTION)
    return;
  struct holder holder = walk->caller;
  uint32_t caller = pair_number(holder.index->matching, holder.side, holder.function);
  uint32_t number = pair_number(holder.index->matching, holder.side, callee);
  if (number == NO_FUNCTION) {
    holder.function = walk->last_open = callee;
    add_feature(holder, TAG_CALL_SITE, keys_join(caller, site));
    add_feature(holder, TAG_CALL_BEFORE, keys_join(caller, walk->last_paired));
    return;
  }
  holder.function = walk->last_open;
  if (holder.function != NO_FUNCTION)
    add_feature(holder, TAG_CALL_AFTER, keys_join(caller, number));
  walk->last_paired = number;
  walk->last_open = NO_FUNCTION;
}

static bool calls_open_function(struct holder caller, const struct function *function) {
  for (uint32_t i = 0; i < function->callee_count; i++)
    if (match_is_open(caller.index->matching, caller.side, function->callees[i].function))
      return true;
  return false;
}

static void describe_callees(struct holder caller, const struct function *function) {
  const struct matching *matching = caller.index->matching;
  struct call_walk walk = {caller, NO_FUNCTION, NO_FUNCTION};
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    uint64_t code = matching->hashes_comparable ? block->hash & (BLOCK_LOOSE | BLOCK_STRONG) : 0;
    for (uint32_t i = 0; i < block->call_count; i++)
      describe_call(&walk, block->calls[i].callee, code | block->calls[i].offset);
  }
  const struct profile *profile = matching->profiles[caller.side];
  for (size_t i = 0; i < function->record_count; i++) {
    const struct record *record = &function->records[i];
    if (record->to_offset == 0)
      describe_call(&walk, profile->symbols[record->to].function, record->from_offset);
  }
}

static void describe_side(struct feature_index *index, enum side side) {
  const struct profile *profile = index->matching->profiles[side];
  index->descriptions[side] = allocate(profile->function_count, sizeof(struct description));
  word_list words = {0};
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct holder holder = {index, side, f};
    if (match_is_open(index->matching, side, f))
      describe_open(holder, &profile->functions[f], &words);
    else if (calls_open_function(holder, &profile->functions[f]))
      describe_callees(holder, &profile->functions[f]);
  }
  free(words.items);
}

/* Drops each function's repeated features on the way. */
static void count_holders(struct feature_index *index, enum side side) {
  uint32_t *last_holder = allocate(index->features.count, sizeof *last_holder);
  for (uint32_t f = 0; f < index->matching->profiles[side]->function_count; f++) {
    struct description *description = &index->descriptions[side][f];
    size_t kept = 0;
    for (size_t i = 0; i < description->features.count; i++) {
      uint32_t id = description->features.items[i];
      if (last_holder[id] == f + 1)
        continue;
      last_holder[id] = f + 1;
      index->features.items[id].holders[side]++;
      description->features.items[kept++] = id;
    }
    description->features.count = kept;
  }
  free(last_holder);
}

/* Leaves each `first_holder` at the end of its run; list_holders() fills the runs backwards. */
static void weigh_features(struct feature_index *index) {
  uint32_t end = 0;
  for (size_t id = 0; id < index->features.count; id++) {
    struct feature *feature = &index->features.items[id];
    uint32_t holders = MAX(feature->holders[OLD], feature->holders[NEW]);
    feature->weight = 1 / sqrtf((float)holders);
    feature->first_holder = end += feature->holders[NEW];
  }
  index->new_holders = allocate(end, sizeof *index->new_holders);
}

static void list_holders(struct feature_index *index, enum side side) {
  for (uint32_t f = 0; f < index->matching->profiles[side]->function_count; f++) {
    struct description *description = &index->descriptions[side][f];
    for (size_t i = 0; i < description->features.count; i++) {
      struct feature *feature = &index->features.items[description->features.items[i]];
      description->totals[feature->aspect] += feature->weight;
      if (side == NEW)
        index->new_holders[--feature->first_holder] = f;
    }
  }
}

struct feature_index feature_index_build(const struct matching *matching) {
  struct feature_index index = {.matching = matching};
  for (enum side side = OLD; side < SIDES; side++) {
    describe_side(&index, side);
    count_holders(&index, side);
  }
  weigh_features(&index);
  list_holders(&index, OLD);
  list_holders(&index, NEW);
  return index;
}

void feature_index_free(struct feature_index *index) {
  for (enum side side = OLD; side < SIDES; side++) {
    for (uint32_t f = 0; f < index->matching->profiles[side]->function_count; f++)
      free(index->descriptions[side][f].features.items);
    free(index->descriptions[side]);
  }
  free(index->features.items);
  index_free(&index->by_key);
  free(index->new_holders);
}
