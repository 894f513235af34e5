/* Pairs functions in passes, from the strongest evidence to the weakest, as git finds renames: by
 * name, by name without its suffixes, by hash, and last by similarity. Each pass takes what the
 * earlier ones left unpaired. How bold a pass may be depends on whether the profiles are of one
 * build, where two names are nearly always two functions, of two builds, or of two programs. */
#include "match/match.h"

#include "match/keys.h"
#include "match/names.h"
#include "match/similar.h"

/* Fewer agreeing functions than this say little about the build. */
enum { ONE_BUILD_FUNCTIONS = 16 };
/* From this many functions, new hashes for all of them are not the work of an edit. */
enum { REHASH_FUNCTIONS = 8 };
/* Below these numbers of blocks, unrelated functions have the same opcodes often, or at times. */
enum { DISTINCTIVE_BLOCKS = 4, UNMISTAKABLE_BLOCKS = 8 };

/* Two programs share a few names too, such as main: less than one in this many. */
enum { NAMES_BY_CHANCE = 4 };

/* Equal for equal code: the hash or, in fdata, the set of offsets. 0 if neither will do. */
static uint64_t code_key(const struct matching *matching, const struct function *function) {
  if (matching->hashes_comparable)
    return function->hash;
  uint64_t key = 0;
  for (size_t i = 0; i < function->record_count && match_both_are(matching, FORMAT_FDATA); i++)
    key += keys_join(function->records[i].from_offset, function->records[i].to_offset);
  return key;
}

struct namesakes {
  const struct function *functions[SIDES];
  uint32_t indices[SIDES];
};

typedef ARRAY(struct namesakes) namesake_list;

/* The functions whose whole names are equal. Both sides are sorted by name. */
static namesake_list find_namesakes(const struct profile *old, const struct profile *new) {
  namesake_list list = {0};
  for (uint32_t o = 0, n = 0; o < old->function_count && n < new->function_count;) {
    int order = strcmp(old->functions[o].name, new->functions[n].name);
    if (order == 0)
      *ARRAY_PUSH(list) = (struct namesakes){{&old->functions[o], &new->functions[n]}, {o, n}};
    o += order <= 0;
    n += order >= 0;
  }
  return list;
}

/* BOLT 15 and 16 write the same header, yet give one binary wholly different hashes. */
static bool hashed_by_two_releases(const struct matching *matching, const namesake_list *list) {
  if (matching->profiles[OLD]->header.xxh3 || !match_same_build_id(matching))
    return false;
  for (size_t i = 0; i < list->count; i++) {
    const struct function *old = list->items[i].functions[OLD],
                          *new = list->items[i].functions[NEW];
    if ((old->hash && old->hash == new->hash) || old->nblocks != new->nblocks)
      return false;
  }
  return list->count >= REHASH_FUNCTIONS;
}

static void count_builds(struct matching *matching, const namesake_list *list, bool rehashed) {
  size_t agreeing = 0;
  for (size_t i = 0; i < list->count; i++)
    agreeing += match_same_build_id(matching) ||
                match_code_verdict(matching, list->items[i].functions[OLD],
                                   list->items[i].functions[NEW]) == CODE_SAME;
  matching->other_code =
      !rehashed && builds_differ(matching->profiles[OLD], matching->profiles[NEW]);
  matching->two_builds =
      matching->other_code || build_ids_conflict(matching->profiles[OLD]->header.build_id,
                                                 matching->profiles[NEW]->header.build_id);
  matching->one_build = !matching->two_builds && agreeing >= ONE_BUILD_FUNCTIONS;
}

/* A local's number can pass to a namesake in another build, so there the code must agree too. */
static void pair_namesakes(struct matching *matching, const namesake_list *list, bool on_trust) {
  for (size_t i = 0; i < list->count; i++) {
    const struct function *old = list->items[i].functions[OLD],
                          *new = list->items[i].functions[NEW];
    const uint32_t *indices = list->items[i].indices;
    if (!match_is_unpaired(matching, OLD, indices[OLD]) ||
        !match_is_unpaired(matching, NEW, indices[NEW]))
      continue;
    if (on_trust || old->name[name_unnumbered_length(old->name)] == '\0' ||
        code_key(matching, old) == code_key(matching, new) ||
        match_code_verdict(matching, old, new) == CODE_SAME)
      match_pair(matching, indices[OLD], indices[NEW], MATCH_NAME);
  }
}

/* In one build, f/1 and f/2 or two clones of f are different functions that different runs met.
 * If the same functions call both, it was more likely a rebuild that touched little else. */
static void pair_related_names(void *context, uint32_t o, uint32_t n) {
  struct matching *matching = context;
  const struct function *old = &matching->profiles[OLD]->functions[o];
  const struct function *new = &matching->profiles[NEW]->functions[n];
  bool doubtful = matching->one_build && (match_same_build_id(matching) ||
                                          match_code_verdict(matching, old, new) == CODE_CHANGED);
  if (!doubtful || match_same_callers(matching, old, new))
    match_pair(matching, o, n, MATCH_COMMON_NAME);
}

static void pair_by_name(struct matching *matching, uint64_t (*name_key)(const char *),
                         bool with_code) {
  keyed_list list = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    const struct profile *profile = matching->profiles[side];
    for (uint32_t f = 0; f < profile->function_count; f++) {
      if (!match_is_unpaired(matching, side, f))
        continue;
      uint64_t code = with_code ? code_key(matching, &profile->functions[f]) : 0;
      uint64_t key = keys_join(name_key(profile->functions[f].name), code);
      *ARRAY_PUSH(list) = (struct keyed){key, f, side};
    }
  }
  keys_pair_unique(&list, pair_related_names, matching);
  free(list.items);
}

/* Leaves out what is only called, such as the C library's functions. */
static bool are_unrelated(const struct matching *matching) {
  size_t own[SIDES] = {0}, paired[SIDES] = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    for (uint32_t f = 0; f < matching->profiles[side]->function_count; f++) {
      const struct function *function = &matching->profiles[side]->functions[f];
      own[side] += function->weight > 0;
      paired[side] += function->weight > 0 && !match_is_unpaired(matching, side, f);
    }
  }
  size_t fewer = MIN(own[OLD], own[NEW]);
  return fewer >= ONE_BUILD_FUNCTIONS && NAMES_BY_CHANCE * MIN(paired[OLD], paired[NEW]) < fewer;
}

/* A hash covers opcodes alone, so instances of one template collide; their callers tell them
 * apart. What is turned down here can still pair by similarity. */
static void pair_equal_hashes(void *context, uint32_t o, uint32_t n) {
  struct matching *matching = context;
  const struct function *old = &matching->profiles[OLD]->functions[o];
  const struct function *new = &matching->profiles[NEW]->functions[n];
  if (!match_is_unpaired(matching, OLD, o) || !match_is_unpaired(matching, NEW, n))
    return;
  struct caller_counts callers = match_count_callers(matching, old, new);
  bool plausible =
      callers.shared > 0 || callers.known[OLD] + callers.known[NEW] == 0 ||
      (old->nblocks >= DISTINCTIVE_BLOCKS && (callers.known[OLD] == 0 || callers.known[NEW] == 0));
  if (matching->unrelated && old->nblocks < UNMISTAKABLE_BLOCKS)
    return;
  if (matching->one_build ? match_is_copy(matching, o, n) : plausible)
    match_pair(matching, o, n, MATCH_HASH);
}

/* Paired functions take part too: a hash that one of them shares is not unique. */
static void pair_by_hash(struct matching *matching) {
  keyed_list list = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    const struct profile *profile = matching->profiles[side];
    for (uint32_t f = 0; f < profile->function_count; f++)
      if (profile->functions[f].hash)
        *ARRAY_PUSH(list) = (struct keyed){
            keys_join(profile->functions[f].hash, profile->functions[f].nblocks), f, side};
  }
  keys_pair_unique(&list, pair_equal_hashes, matching);
  free(list.items);
}

struct matching match_functions(const struct profile *old, const struct profile *new) {
  struct matching matching = {.profiles = {old, new}};
  for (enum side side = OLD; side < SIDES; side++) {
    uint32_t count = matching.profiles[side]->function_count;
    matching.partners[side] = allocate(count, sizeof(struct partner));
    for (uint32_t f = 0; f < count; f++)
      matching.partners[side][f].function = NO_FUNCTION;
  }
  namesake_list namesakes = find_namesakes(old, new);
  bool hashed = profile_has_blocks(old) && header_hashes_comparable(&old->header, &new->header);
  bool rehashed = hashed && hashed_by_two_releases(&matching, &namesakes);
  matching.hashes_comparable = hashed && !rehashed;
  count_builds(&matching, &namesakes, rehashed);

  pair_namesakes(&matching, &namesakes, matching.one_build);
  pair_by_name(&matching, name_unnumbered_key, true);
  pair_by_name(&matching, name_unnumbered_key, false);
  pair_by_name(&matching, name_common_key, true);
  pair_by_name(&matching, name_common_key, false);
  matching.unrelated = !matching.one_build && are_unrelated(&matching);
  if (matching.hashes_comparable)
    pair_by_hash(&matching);
  match_similar(&matching);
  pair_namesakes(&matching, &namesakes, true);
  free(namesakes.items);
  return matching;
}
