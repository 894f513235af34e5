/* Describes each unpaired function as a set of features: small hashed facts about its code, about
 * its callers and callees that are already paired, and about its name. A feature that few functions
 * have weighs more. An index from each feature to the new functions that have it lets similar.c
 * find candidates without looking at all pairs. */
#include "match/features.h"

#include "match/block_match.h"
#include "match/keys.h"
#include "match/names.h"

#include <math.h>

enum { EXPECTED_FEATURES = 1024 };

enum tag {
  TAG_HASH,
  TAG_NBLOCKS,
  TAG_LOOSE,
  TAG_SIZE,
  TAG_STRONG,
  TAG_SURROUNDINGS,
  TAG_OFFSETS,
  TAG_DISTANCES,
  TAG_JUMP,
  TAG_CALLEE,
  TAG_CALLEE_ORDER,
  TAG_CALLER,
  TAG_CALL_SITE,
  TAG_LOOSE_CALL_SITE,
  TAG_CALL_BEFORE,
  TAG_CALL_AFTER,
  TAG_WORD,
};

static const struct {
  enum aspect aspect;
  float weight;
} TAGS[] = {
    [TAG_HASH] = {ASPECT_CODE, 2},
    [TAG_NBLOCKS] = {ASPECT_CODE, 0.5F},
    [TAG_LOOSE] = {ASPECT_CODE, 1},
    [TAG_SIZE] = {ASPECT_CODE, 1},
    [TAG_STRONG] = {ASPECT_CODE, 2},
    [TAG_SURROUNDINGS] = {ASPECT_CODE, 0.5F},
    [TAG_OFFSETS] = {ASPECT_CODE, 0.5F},
    [TAG_DISTANCES] = {ASPECT_CODE, 1},
    [TAG_JUMP] = {ASPECT_CODE, 1},
    [TAG_CALLEE] = {ASPECT_NEIGHBOURS, 2},
    [TAG_CALLEE_ORDER] = {ASPECT_NEIGHBOURS, 1},
    [TAG_CALLER] = {ASPECT_NEIGHBOURS, 1},
    [TAG_CALL_SITE] = {ASPECT_NEIGHBOURS, 1},
    [TAG_LOOSE_CALL_SITE] = {ASPECT_NEIGHBOURS, 2},
    [TAG_CALL_BEFORE] = {ASPECT_NEIGHBOURS, 1},
    [TAG_CALL_AFTER] = {ASPECT_NEIGHBOURS, 0.5F},
    [TAG_WORD] = {ASPECT_NAME, 1},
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
    *ARRAY_PUSH(index->features) = (struct feature){key, TAGS[tag].aspect, TAGS[tag].weight};
  }
  *ARRAY_PUSH(index->descriptions[holder.side][holder.function].features) = id;
}

/* The same number on both sides for a paired function; NO_FUNCTION for any other. */
static uint32_t pair_number(const struct matching *matching, enum side side, uint32_t function) {
  if (function == NO_FUNCTION || match_is_unpaired(matching, side, function))
    return NO_FUNCTION;
  return side == OLD ? function : matching->partners[NEW][function].function;
}

static void describe_blocks(struct holder holder, const struct function *function) {
  bool hashed = holder.index->matching->hashes_comparable;
  if (hashed && function->hash)
    add_feature(holder, TAG_HASH, function->hash);
  add_feature(holder, TAG_NBLOCKS, function->nblocks);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    if (!hashed || !block->hash) {
      add_feature(holder, TAG_OFFSETS, keys_join(block->id, block->instructions));
      continue;
    }
    add_feature(holder, TAG_LOOSE, block->hash & BLOCK_LOOSE);
    add_feature(holder, TAG_SIZE, keys_join(block->hash & BLOCK_LOOSE, block->instructions));
    add_feature(holder, TAG_STRONG, block->hash & (BLOCK_LOOSE | BLOCK_STRONG));
    add_feature(holder, TAG_SURROUNDINGS, block->hash & (BLOCK_LOOSE | BLOCK_NEIGHBOURS));
  }
}

/* Unlike offsets, the distances between branches outlast a change above them. */
static void describe_records(struct holder holder, const struct function *function) {
  uint64_t gap = 0, last_gap = 0, source = 0;
  for (size_t i = 0; i < function->record_count; i++) {
    const struct record *record = &function->records[i];
    add_feature(holder, TAG_OFFSETS, keys_join(record->from_offset, record->to_offset));
    if (record->from_offset != source) {
      last_gap = gap;
      gap = record->from_offset - source;
      source = record->from_offset;
      add_feature(holder, TAG_DISTANCES, keys_join(last_gap, gap));
    }
    if (record->to == record->from)
      add_feature(holder, TAG_JUMP, keys_join(gap, record->to_offset - source));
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

static void describe_unpaired(struct holder holder, const struct function *function,
                              word_list *words) {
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

/* Follows one function's calls in order. Functions with the same code and the same neighbours
 * differ in where they are called. */
struct call_walk {
  struct holder caller;
  uint32_t last_paired;   /* The pair number of the last callee that has one. */
  uint32_t last_unpaired; /* The callee just before, if it is unpaired. */
};

/* `site` tells the call's place from others as exactly as it can, `loose_site` more robustly. */
static void describe_call(struct call_walk *walk, uint32_t callee, uint64_t site,
                          uint64_t loose_site) {
  struct holder holder = walk->caller;
  uint32_t caller = pair_number(holder.index->matching, holder.side, holder.function);
  uint32_t number = pair_number(holder.index->matching, holder.side, callee);
  if (number != NO_FUNCTION) {
    if (caller == NO_FUNCTION)
      add_feature(holder, TAG_CALLEE_ORDER, keys_join(walk->last_paired, number));
    holder.function = walk->last_unpaired;
    if (holder.function != NO_FUNCTION)
      add_feature(holder, TAG_CALL_AFTER, keys_join(caller, number));
    walk->last_paired = number;
    walk->last_unpaired = NO_FUNCTION;
  } else if (callee != NO_FUNCTION && caller != NO_FUNCTION) {
    holder.function = walk->last_unpaired = callee;
    add_feature(holder, TAG_CALL_SITE, keys_join(caller, site));
    add_feature(holder, TAG_LOOSE_CALL_SITE, keys_join(caller, loose_site));
    add_feature(holder, TAG_CALL_BEFORE, keys_join(caller, walk->last_paired));
  }
}

static bool calls_unpaired_function(struct holder caller, const struct function *function) {
  for (uint32_t i = 0; i < function->callee_count; i++)
    if (match_is_unpaired(caller.index->matching, caller.side, function->callees[i].function))
      return true;
  return false;
}

static void describe_calls(struct holder caller, const struct function *function) {
  const struct matching *matching = caller.index->matching;
  struct call_walk walk = {caller, NO_FUNCTION, NO_FUNCTION};
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    uint64_t code = matching->hashes_comparable ? block->hash & (BLOCK_LOOSE | BLOCK_STRONG) : 0;
    for (uint32_t i = 0; i < block->call_count; i++)
      describe_call(&walk, block->calls[i].callee, code | block->calls[i].offset,
                    code & BLOCK_LOOSE);
  }
  const struct profile *profile = matching->profiles[caller.side];
  uint64_t gap = 0;
  for (size_t i = 0; i < function->record_count && !profile->header.samples; i++) {
    const struct record *record = &function->records[i];
    if (i > 0 && record->from_offset != record[-1].from_offset)
      gap = record->from_offset - record[-1].from_offset;
    if (record_is_call(profile, record))
      describe_call(&walk, profile->symbols[record->to].function, record->from_offset, gap);
  }
}

static void describe_side(struct feature_index *index, enum side side) {
  const struct profile *profile = index->matching->profiles[side];
  index->descriptions[side] = allocate(profile->function_count, sizeof(struct description));
  word_list words = {0};
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct holder holder = {index, side, f};
    bool unpaired = match_is_unpaired(index->matching, side, f);
    if (unpaired)
      describe_unpaired(holder, &profile->functions[f], &words);
    if (unpaired || calls_unpaired_function(holder, &profile->functions[f]))
      describe_calls(holder, &profile->functions[f]);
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
    feature->weight /= sqrtf((float)holders);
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
      if (feature->holders[OLD] == 0 || feature->holders[NEW] == 0)
        description->one_sided[feature->aspect] += feature->weight;
      if (side == NEW)
        index->new_holders[--feature->first_holder] = f;
    }
  }
}

struct feature_index feature_index_build(const struct matching *matching) {
  struct feature_index index = {.matching = matching};
  ARRAY_RESERVE(index.features, EXPECTED_FEATURES);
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
