/* A name can have only one kind of code in a profile. So of all the functions that get one name,
 * one is chosen as the pattern: the target's code if that ran broadly enough, and otherwise the
 * code with the most weight, for BOLT to infer from. Functions with the pattern's code add exactly.
 * The others add their weight, spread over the blocks as the pattern spreads its own. */
#include "merge/onto/yaml_join.h"

#include "match/match.h"
#include "merge/breadth.h"
#include "merge/onto/provenance.h"
#include "merge/onto/yaml_edit.h"
#include "model/call_graph.h"

/* An input's function yields to old code only if it is thinner, and this many times lighter. */
enum { NEGLIGIBLE = 100 };
/* A function is compared with so many others of its name, which keeps the work linear. */
enum { MOST_COMPARISONS = 16 };

struct member {
  const char *name; /* In the result. */
  struct function *function;
  struct profile *profile;
  bool current, is_reported, is_target, exact;
  uint64_t code_weight; /* Of all the members with this name and hash. */
};

typedef ARRAY(struct member) member_list;

static int compare_code(const void *left, const void *right) {
  const struct member *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : COMPARE(a->function->hash, b->function->hash);
}

/* Within a name, the best pattern first. Only the content decides. */
static int compare_rank(const void *left, const void *right) {
  const struct member *a = left, *b = right;
  const struct function *f = a->function, *g = b->function;
  int order = strcmp(a->name, b->name);
  order = order ? order : COMPARE(a->is_target, b->is_target);
  order = order ? order : COMPARE(b->code_weight, a->code_weight);
  order = order ? order : COMPARE(f->hash, g->hash);
  order = order ? order : COMPARE(g->weight, f->weight);
  order = order ? order : COMPARE(g->exec_count, f->exec_count);
  order = order ? order : COMPARE(f->nblocks, g->nblocks);
  order = order ? order : COMPARE(f->block_count, g->block_count);
  for (uint32_t i = 0; order == 0 && i < f->block_count; i++) {
    order = COMPARE(f->blocks[i].id, g->blocks[i].id);
    order = order ? order : COMPARE(f->blocks[i].instructions, g->blocks[i].instructions);
    order = order ? order : COMPARE(f->blocks[i].hash, g->blocks[i].hash);
  }
  return order;
}

static void rank_members(member_list *members) {
  struct member *items = members->items;
  sort(items, members->count, sizeof *items, compare_code);
  for (size_t first = 0, end = 0; first < members->count; first = end) {
    uint64_t weight = 0;
    for (; end < members->count && compare_code(&items[first], &items[end]) == 0; end++)
      weight = count_add(weight, items[end].is_target ? 0 : items[end].function->weight);
    for (size_t i = first; i < end; i++)
      items[i].code_weight = weight;
  }
  sort(items, members->count, sizeof *items, compare_rank);
}

static size_t name_end(const member_list *members, size_t first) {
  size_t end = first;
  while (end < members->count && strcmp(members->items[end].name, members->items[first].name) == 0)
    end++;
  return end;
}

static bool has_counts(const struct function *function) {
  return function->weight > 0 || function->exec_count > 0;
}

/* Marks the member as exact if it has the shape of `pattern`, and of the exact ones before it. */
static bool admit(struct member *first, struct member *member, const struct function *pattern) {
  member->exact = function_has_shape_of(member->function, pattern);
  for (const struct member *other = first; other < member && other < first + MOST_COMPARISONS;
       other++)
    member->exact &= !other->exact || function_has_shape_of(member->function, other->function);
  return member->exact;
}

/* A copy that shares the blocks, and in which the functions not marked in `kept` are empty. */
static struct profile *select_functions(const struct yaml_part *part, const bool *kept) {
  struct profile *copy = allocate(1, sizeof *copy);
  *copy = *part->profile;
  copy->functions = allocate(copy->function_count, sizeof *copy->functions);
  for (uint32_t f = 0; f < copy->function_count; f++) {
    copy->functions[f] = part->profile->functions[f];
    if (!kept[f])
      function_empty(&copy->functions[f]);
  }
  return copy;
}

static struct yaml_part *part_at(struct yaml_join *join, size_t index) {
  return index < join->parts.count ? &join->parts.items[index] : &join->target;
}

/* Leaves one kind of code current for each name. The target's counts are used only where no input
 * ran the function; `lends` marks those. */
static void settle_current(struct yaml_join *join, size_t count, bool *lends) {
  member_list members = {0};
  for (size_t p = 0; p < count; p++) {
    struct profile *profile = part_at(join, p)->profile;
    for (uint32_t f = 0; f < profile->function_count; f++)
      if (part_at(join, p)->current[f] || p == join->parts.count)
        *ARRAY_PUSH(members) = (struct member){profile->functions[f].name, &profile->functions[f],
                                               profile, .is_target = p == join->parts.count};
  }
  rank_members(&members);
  for (size_t first = 0, end; first < members.count; first = end) {
    bool ran = false;
    end = name_end(&members, first);
    for (struct member *member = members.items + first; member < members.items + end; member++) {
      size_t f = (size_t)(member->function - member->profile->functions), p = 0;
      bool exact = admit(members.items + first, member, members.items[first].function);
      while (part_at(join, p)->profile != member->profile)
        p++;
      if (member->is_target)
        lends[f] = exact && !ran && (join->target.current[f] || end - first == 1);
      else
        join->parts.items[p].current[f] = exact;
      ran |= exact && has_counts(member->function);
    }
  }
  free(members.items);
}

/* All that is known of the target's build. A function without code is there to be called. */
static struct profile *make_reference(struct yaml_join *join, struct error *err) {
  size_t count = join->parts.count + (join->target.profile != NULL), used = 0;
  bool *lends = allocate(join->target.profile ? join->target.profile->function_count : 0, 1);
  settle_current(join, count, lends);
  struct profile **selected = allocate(count, sizeof(struct profile *));
  for (size_t p = 0; p < count; p++) {
    const struct yaml_part *part = part_at(join, p);
    if (part == &join->target || memchr(part->current, true, part->profile->function_count))
      selected[used++] = select_functions(part, part == &join->target ? lends : part->current);
  }
  bool ignored = false;
  struct profile *reference =
      profiles_add(selected, used, 1, &join->header, join->reader, &ignored, err);
  for (size_t i = 0; i < used; i++) {
    free(selected[i]->functions);
    free(selected[i]);
  }
  free(selected);
  free(lends);
  return reference;
}

/* Removes the names that came in only as callees of a current function. */
static void trim_reference(struct yaml_join *join, struct profile *reference) {
  bool *kept = allocate(reference->function_count, sizeof *kept);
  for (size_t p = 0; p < join->parts.count + (join->target.profile != NULL); p++) {
    const struct yaml_part *part = part_at(join, p);
    for (uint32_t f = 0; f < part->profile->function_count; f++)
      if (part->current[f] || part == &join->target)
        kept[profile_find(reference, part->profile->functions[f].name)] = true;
  }
  profile_trim_functions(reference, kept);
  profile_measure(reference);
  profile_drop_keys(reference, &join->reader->sum_keys);
  call_graph_build(reference);
  free(kept);
}

static void list_members(const struct yaml_part *part, const struct profile *reference,
                         member_list *members) {
  struct profile *profile = part->profile;
  bool matches = !part->renamed && memchr(part->current, false, profile->function_count);
  struct matching matching = {0};
  if (matches) {
    call_graph_build(profile);
    matching = match_functions(profile, reference);
  }
  bool comparable = matches ? matching.hashes_comparable
                            : header_hashes_comparable(&profile->header, &reference->header);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function *function = &profile->functions[f];
    uint32_t partner =
        matches && !part->current[f] ? matching.partners[OLD][f].function : NO_FUNCTION;
    const char *name = partner == NO_FUNCTION ? function->name : reference->functions[partner].name;
    /* Under another kind of hash, an equal one would be no proof of the same code. */
    if (!comparable && function->hash)
      function->hash = ~function->hash;
    *ARRAY_PUSH(*members) = (struct member){name, function, profile, part->current[f],
                                            part->is_other && (part->renamed || !part->current[f])};
  }
  matching_free(&matching);
}

/* The function that the members of one name are added to: `known`, which is what the reference has
 * under that name, or else the heaviest member, which is first. */
static struct function *choose_pattern(const struct yaml_join *join, struct function *known,
                                       const struct member *first, const struct member *end) {
  if (!known)
    return first->function;
  uint64_t current = 0;
  bool is_input = false;
  for (const struct member *member = first; member < end; member++) {
    is_input |= member->current;
    current = count_add(current, member->current ? member->function->weight : 0);
  }
  if (is_input && count_multiply(current, NEGLIGIBLE) >= first->code_weight)
    return known;
  struct breadth own = {function_edges_taken(known),
                        known->weight / (current ? join->magnification : 1)};
  struct breadth other = {function_edges_taken(first->function),
                          first->code_weight / join->magnification};
  return has_counts(known) && !is_thinner(own, other) ? known : first->function;
}

/* What a function adds to a pattern of other code: its weight. If either has no branches, its
 * calls count instead. */
static uint64_t heat_for(const struct function *pattern, const struct function *function) {
  if (pattern->weight == 0)
    return function->exec_count;
  return function->weight
             ? function->weight
             : count_scale(function->exec_count, pattern->weight, MAX(pattern->exec_count, 1));
}

struct joiner {
  struct yaml_join *join;
  struct profile *reference;
  bool *stands;  /* By function of the reference: the result has its name, */
  bool *current; /* and the target's code under it. */
};

/* Renames the members, and empties those of other code. Returns what these add to the pattern.
 * `known` is NULL unless the pattern has the target's code. */
static uint64_t gather_members(struct yaml_join *join, const struct function *pattern,
                               const struct function *known, struct member *first,
                               struct member *end) {
  uint64_t heat = 0;
  for (struct member *member = first; member < end; member++) {
    struct function *function = member->function;
    uint64_t *outcome = admit(first, member, pattern) ? &join->exact : &join->rescaled;
    outcome = known ? outcome : &join->left;
    *outcome = count_add(*outcome, member->is_reported ? function->weight : 0);
    function->name = member->name;
    if (!member->exact)
      heat = count_add(heat, heat_for(pattern, function));
    else if (known ? !member->current : member != first)
      function_adopt(function, known ? known : pattern, &member->profile->arena);
  }
  for (struct member *member = first; member < end; member++)
    if (!member->exact)
      function_empty(member->function);
  return heat;
}

static bool is_proven(const struct yaml_join *join, const struct member *first,
                      const struct member *end) {
  const struct yaml_part *target = &join->target;
  uint32_t named = target->profile ? profile_find(target->profile, first->name) : NO_FUNCTION;
  bool proven = named != NO_FUNCTION && target->current[named];
  for (const struct member *member = first; member < end; member++)
    proven |= member->current;
  return proven;
}

static void join_name(struct joiner *self, struct member *first, struct member *end) {
  struct yaml_join *join = self->join;
  uint32_t index = profile_find(self->reference, first->name);
  struct function *known = index == NO_FUNCTION ? NULL : &self->reference->functions[index];
  struct function *pattern = choose_pattern(join, known, first, end);
  bool fits = known && function_has_shape_of(pattern, known);
  uint64_t room = MAX(heat_for(pattern, pattern), 1);
  uint64_t heat = gather_members(join, pattern, fits ? known : NULL, first, end);
  if (pattern != known)
    function_scale(pattern, count_add(heat, room), room);
  join->has_old_code |= !fits || !is_proven(join, first, end);
  if (!known)
    return;
  self->stands[index] = true;
  self->current[index] = fits && is_proven(join, first, end);
  /* The reference's own counts are no input. It brings only the heat, and the target's probes. */
  heat = pattern == known ? heat : 0;
  function_scale(known, heat, room);
  if (!fits || (heat == 0 && !function_has_attributes(known)))
    function_empty(known);
}

/* Functions keep the target's fids, unless old code must be told from current. */
static void number_functions(const struct joiner *self, struct profile *result) {
  for (uint32_t f = 0; f < result->function_count; f++) {
    uint32_t index = profile_find(self->reference, result->functions[f].name);
    bool current = index != NO_FUNCTION && self->current[index];
    result->functions[f].fid = !self->join->has_old_code ? self->reference->functions[index].fid
                               : current                 ? FIRST_CURRENT_FID + f
                                                         : FIRST_OLD_FID + f;
  }
}

/* Drops the functions of the reference that the result lacks. */
static void trim_to_result(struct joiner *self) {
  uint32_t kept = 0;
  for (uint32_t f = 0; f < self->reference->function_count; f++)
    if (self->stands[f])
      self->current[kept++] = self->current[f];
  profile_trim_functions(self->reference, self->stands);
}

struct profile *yaml_join_run(struct yaml_join *join, struct error *err) {
  struct profile *reference = make_reference(join, err);
  if (!reference)
    return NULL;
  trim_reference(join, reference);
  member_list members = {0};
  for (size_t p = 0; p < join->parts.count; p++)
    list_members(&join->parts.items[p], reference, &members);
  rank_members(&members);
  struct joiner self = {join, reference, allocate(reference->function_count, sizeof(bool)),
                        allocate(reference->function_count, sizeof(bool))};
  for (size_t first = 0, end; first < members.count; first = end) {
    end = name_end(&members, first);
    join_name(&self, members.items + first, members.items + end);
  }
  free(members.items);
  trim_to_result(&self);
  set_carried(&join->header, join->has_old_code);

  struct profile **profiles = allocate(join->parts.count + 1, sizeof(struct profile *));
  profiles[0] = reference;
  for (size_t p = 0; p < join->parts.count; p++)
    profiles[p + 1] = join->parts.items[p].profile;
  struct profile *result = profiles_add(profiles, join->parts.count + 1, join->magnification,
                                        &join->header, join->reader, &join->saturated, err);
  if (result)
    number_functions(&self, result);
  free(profiles);
  free(self.stands);
  free(self.current);
  profile_free(reference);
  return result;
}
