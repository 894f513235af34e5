#include "match/matching.h"

#include "builds/build_check.h"
#include "match/names.h"

const char *match_kind_name(enum match_kind kind) {
  static const char *const names[] = {NULL, "name", "common-name", "hash", "similar"};
  return names[kind];
}

void match_pair(struct matching *matching, uint32_t old, uint32_t new, enum match_kind evidence) {
  const char *old_name = matching->profiles[OLD]->functions[old].name;
  const char *new_name = matching->profiles[NEW]->functions[new].name;
  enum match_kind kind = evidence;
  if (kind == MATCH_NAME || name_unnumbered_key(old_name) == name_unnumbered_key(new_name))
    kind = MATCH_NAME;
  else if (name_common_key(old_name) == name_common_key(new_name))
    kind = MATCH_COMMON_NAME;
  matching->partners[OLD][old] = (struct partner){new, kind};
  matching->partners[NEW][new] = (struct partner){old, kind};
}

void matching_free(struct matching *matching) {
  free(matching->partners[OLD]);
  free(matching->partners[NEW]);
  *matching = (struct matching){0};
}

static const char *build_id(const struct profile *profile) {
  const char *id = profile->header.build_id;
  return id && strcmp(id, "<unknown>") != 0 ? id : NULL;
}

bool match_same_build_id(const struct matching *matching) {
  const char *a = build_id(matching->profiles[OLD]), *b = build_id(matching->profiles[NEW]);
  return a && b && strcasecmp(a, b) == 0;
}

bool match_other_build_id(const struct matching *matching) {
  return build_id(matching->profiles[OLD]) && build_id(matching->profiles[NEW]) &&
         !match_same_build_id(matching);
}

bool match_both_are(const struct matching *matching, enum profile_format format) {
  return matching->profiles[OLD]->header.format == format &&
         matching->profiles[NEW]->header.format == format;
}

static bool starts_site(const struct function *function, size_t record) {
  return record == 0 ||
         function->records[record].from_offset != function->records[record - 1].from_offset;
}

static struct offset_use measure_offsets(const struct function *function) {
  struct offset_use use = {0, function->weight};
  for (size_t i = 0; i < function->record_count; i++)
    use.offsets += starts_site(function, i);
  return use;
}

static enum code_verdict judge_offsets(const struct function *old, const struct function *new) {
  uint64_t shared = 0;
  for (size_t o = 0, n = 0; o < old->record_count && n < new->record_count;) {
    int order = COMPARE(old->records[o].from_offset, new->records[n].from_offset);
    shared += order == 0 && starts_site(old, o);
    o += order <= 0;
    n += order > 0;
  }
  enum offsets_verdict verdict =
      offsets_verdict(measure_offsets(old), measure_offsets(new), shared);
  if (verdict == OFFSETS_TOO_FEW)
    return CODE_UNKNOWN;
  return verdict == OFFSETS_AGREE ? CODE_SAME : CODE_CHANGED;
}

enum code_verdict match_code_verdict(const struct matching *matching, const struct function *old,
                                     const struct function *new) {
  if (match_both_are(matching, FORMAT_FDATA) && !matching->profiles[OLD]->header.samples)
    return judge_offsets(old, new);
  /* A dump's hash leaves padding out, and its number of blocks does not. */
  if (match_both_are(matching, FORMAT_YAML) && old->nblocks && new->nblocks &&
      old->nblocks != new->nblocks)
    return CODE_CHANGED;
  if (!matching->hashes_comparable || !old->hash || !new->hash)
    return CODE_UNKNOWN;
  return old->hash == new->hash ? CODE_SAME : CODE_CHANGED;
}

static int compare_index_with_arc(const void *index, const void *arc) {
  return COMPARE(*(const uint32_t *)index, ((const struct arc *)arc)->function);
}

static bool is_called_by(const struct function *function, uint32_t caller) {
  return function->caller_count > 0 && bsearch(&caller, function->callers, function->caller_count,
                                               sizeof *function->callers, compare_index_with_arc);
}

struct caller_counts match_count_callers(const struct matching *matching,
                                         const struct function *old, const struct function *new) {
  struct caller_counts callers = {0};
  for (uint32_t i = 0; i < new->caller_count; i++)
    callers.known[NEW] += !match_is_unpaired(matching, NEW, new->callers[i].function);
  for (uint32_t i = 0; i < old->caller_count; i++) {
    uint32_t partner = matching->partners[OLD][old->callers[i].function].function;
    callers.known[OLD] += partner != NO_FUNCTION;
    callers.shared += is_called_by(new, partner);
  }
  return callers;
}

bool match_same_callers(const struct matching *matching, const struct function *old,
                        const struct function *new) {
  struct caller_counts callers = match_count_callers(matching, old, new);
  return callers.shared == callers.known[OLD] && callers.shared == callers.known[NEW] &&
         (callers.shared > 0 || old->caller_count + new->caller_count == 0);
}

static bool have_same_paths(const struct function *old, const struct function *new) {
  if (old->block_count != new->block_count || old->record_count != new->record_count)
    return false;
  for (uint32_t b = 0; b < old->block_count; b++)
    if (old->blocks[b].id != new->blocks[b].id || old->blocks[b].hash != new->blocks[b].hash)
      return false;
  for (size_t i = 0; i < old->record_count; i++)
    if (old->records[i].from_offset != new->records[i].from_offset ||
        old->records[i].to_offset != new->records[i].to_offset)
      return false;
  return true;
}

bool match_is_copy(const struct matching *matching, uint32_t o, uint32_t n) {
  const struct function *old = &matching->profiles[OLD]->functions[o];
  const struct function *new = &matching->profiles[NEW]->functions[n];
  if (old->caller_count != new->caller_count || !match_same_callers(matching, old, new))
    return false;
  if (have_same_paths(old, new))
    return true;
  /* Without build-ids this may be a rebuild that changed nothing but names. */
  return !match_same_build_id(matching) && old->caller_count > 0 &&
         match_count_callers(matching, old, new).shared == old->caller_count &&
         match_code_verdict(matching, old, new) == CODE_SAME;
}
