#include "match/matching.h"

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

bool match_same_build_id(const struct matching *matching) {
  return build_ids_agree(matching->profiles[OLD]->header.build_id,
                         matching->profiles[NEW]->header.build_id);
}

bool match_both_are(const struct matching *matching, enum profile_format format) {
  return matching->profiles[OLD]->header.format == format &&
         matching->profiles[NEW]->header.format == format;
}

enum code_verdict match_code_verdict(const struct matching *matching, const struct function *old,
                                     const struct function *new) {
  return builds_compare_functions(&matching->profiles[OLD]->header, old,
                                  &matching->profiles[NEW]->header, new,
                                  matching->hashes_comparable);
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
