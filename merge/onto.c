#include "merge/onto.h"

#include "match/match.h"
#include "merge/transfer.h"
#include "model/call_graph.h"

enum fate { FATE_EXACT, FATE_RESCALED, FATE_INFERRED, FATE_COUNT };

/* Of the origins of the result. The other builds follow. */
enum { REFERENCE, OWN, FIRST_OTHER };

/* A function that stands in the result under its own name and code. */
struct holder {
  const struct origin *origin;
  const struct flat_function *entry;
};

struct plan {
  bool samples;
  struct origin *origins;
  struct profile *reference; /* Every known function of the target's build. */
  copy_list copies;
  struct names held_names;
  ARRAY(struct holder) holders;
  long double weights[FATE_COUNT];
  bool has_strangers; /* Functions of another build stand in the result. */
};

static struct flat_function *find_entry(const struct block_sum *sum, const char *name) {
  uint32_t id = names_find(&sum->names, name, strlen(name));
  return id == INDEX_NONE ? NULL : &sum->set.functions.items[id];
}

static bool has_counts(const struct flat_function *entry, bool samples) {
  return entry_entries(entry) > 0 || entry_heat(entry, samples) > 0;
}

/* The inputs of the target's build where they ran a function, and otherwise TARGET. */
static struct block_sum *make_reference(const struct builds *builds, struct error *err) {
  const struct origin origins[] = {{builds->own.sum}, {builds->target.sum}};
  bool samples = builds->target.header.samples;
  copy_list copies = {0};
  const struct block_set *own = &builds->own.sum->set, *target = &builds->target.sum->set;
  for (size_t i = 0; i < own->functions.count; i++)
    *ARRAY_PUSH(copies) = (struct copy){&origins[0], &own->functions.items[i], 1};
  for (size_t i = 0; i < target->functions.count; i++) {
    const struct flat_function *entry = &target->functions.items[i];
    const struct flat_function *ran = find_entry(builds->own.sum, entry->name.text);
    if (!ran || (!has_counts(ran, samples) && ran->hash == entry->hash))
      *ARRAY_PUSH(copies) = (struct copy){&origins[1], entry, 1};
  }
  struct block_sum *reference = transfer(origins, COUNT_OF(origins), &copies, err);
  free(copies.items);
  return reference;
}

static struct profile *snapshot(struct block_sum *sum, const struct header *header) {
  struct profile *profile = profile_new();
  bool saturated = false;
  header_add(&profile->header, header);
  block_sum_to_profile(sum, true, profile, &saturated);
  call_graph_build(profile);
  return profile;
}

/* Equal hashes, and equal lengths of the blocks that both list. */
static bool same_shape(const struct flat_function *a, const struct flat_function *b) {
  if (a->hash != b->hash || a->nblocks != b->nblocks)
    return false;
  for (size_t i = 0; i < a->item_count; i++) {
    const struct item *block = &a->items[i];
    if (item_kind(block) != ITEM_BLOCK || block->key || block->target == 0)
      continue;
    const struct item *same = bsearch(block, b->items, b->item_count, sizeof *block, item_compare);
    if (same && same->target != 0 && same->target != block->target)
      return false;
  }
  return true;
}

static bool has_keyed_items(const struct flat_function *entry) {
  for (size_t i = 0; i < entry->item_count; i++)
    if (entry->items[i].key)
      return true;
  return false;
}

static void add_copy(struct plan *plan, struct holder from, long double scale, bool drops_probes) {
  *ARRAY_PUSH(plan->copies) = (struct copy){from.origin, from.entry, scale, drops_probes};
}

/* Adds `old` to `partner`: exactly if the code is the same, and otherwise as heat, which the
 * partner's own counts spread. A function without branches has only its entries to go by. */
static enum fate add_to_partner(struct plan *plan, struct holder old, struct holder partner,
                                bool comparable) {
  if (comparable && same_shape(old.entry, partner.entry)) {
    add_copy(plan, old, 1, true);
    if (has_keyed_items(partner.entry))
      add_copy(plan, partner, 0, false);
    return FATE_EXACT;
  }
  long double heat = entry_heat(old.entry, plan->samples),
              room = entry_heat(partner.entry, plan->samples);
  if (heat == 0 || room == 0) {
    heat = entry_entries(old.entry);
    room = entry_entries(partner.entry);
  }
  add_copy(plan, partner, room > 0 ? heat / room : 0, false);
  return FATE_RESCALED;
}

/* Keeps a function as it is. If an earlier build has left one of that name, this one joins it. */
static enum fate keep_for_inference(struct plan *plan, struct holder old) {
  uint32_t id = names_intern(&plan->held_names, old.entry->name.text, old.entry->name.length);
  if (id == plan->holders.count) {
    *ARRAY_PUSH(plan->holders) = old;
    add_copy(plan, old, 1, false);
  } else {
    add_to_partner(plan, old, plan->holders.items[id], true);
  }
  plan->has_strangers = true;
  return FATE_INFERRED;
}

/* The function of the target's build that takes the counts of function `f`, or NULL. */
static const struct flat_function *find_partner(const struct plan *plan,
                                                const struct matching *matching, uint32_t f) {
  const struct block_sum *reference = plan->origins[REFERENCE].sum;
  struct partner partner = matching->partners[OLD][f];
  if (partner.function != NO_FUNCTION)
    return find_entry(reference, plan->reference->functions[partner.function].name);
  /* A name stands once in a profile, and BOLT would go by it too. */
  return find_entry(reference, matching->profiles[OLD]->functions[f].name);
}

/* A partner that never ran cannot spread heat. If it would not stand in the result, BOLT can. */
static bool is_of_no_use(const struct plan *plan, const struct flat_function *old,
                         const struct flat_function *partner) {
  return !has_counts(partner, plan->samples) && !same_shape(old, partner) &&
         !find_entry(plan->origins[OWN].sum, partner->name.text);
}

static void plan_build(struct plan *plan, struct build *build, struct origin *origin) {
  struct profile *profile = snapshot(build->sum, &build->header);
  struct matching matching = match_functions(profile, plan->reference);
  *origin = (struct origin){build->sum,
                            allocate(profile->function_count, sizeof(struct flat_function *))};
  uint32_t *entries = names_sorted(&build->sum->names); /* Of each function. */
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct holder old = {origin, build->sum->set.functions.items + entries[f]};
    struct holder partner = {&plan->origins[REFERENCE], find_partner(plan, &matching, f)};
    bool paired = partner.entry && !is_of_no_use(plan, old.entry, partner.entry);
    origin->identities[entries[f]] = paired ? partner.entry : old.entry;
    enum fate fate = paired ? add_to_partner(plan, old, partner, matching.hashes_comparable)
                            : keep_for_inference(plan, old);
    plan->weights[fate] += entry_heat(old.entry, plan->samples);
  }
  free(entries);
  matching_free(&matching);
  profile_free(profile);
}

/* Where builds differ on a function that the target's lacks, the first one's code is kept. */
static int compare_builds(const void *left, const void *right, void *target) {
  const struct build *a = left, *b = right;
  int order =
      COMPARE(build_has_identity(&b->header, target), build_has_identity(&a->header, target));
  if (order == 0)
    order = COMPARE(block_set_weight(&b->sum->set, b->header.samples),
                    block_set_weight(&a->sum->set, a->header.samples));
  return order ? order : strcmp(a->header.source, b->header.source);
}

static void report(const struct plan *plan, const struct builds *builds, string_list *messages) {
  const long double *weights = plan->weights;
  long double total = weights[FATE_EXACT] + weights[FATE_RESCALED] + weights[FATE_INFERRED];
  long double percent = total > 0 ? 100 / total : 0;
  size_t count = builds->others.count;
  strings_add_format(
      messages,
      "carried %zu other build%s onto %s: of a weight of %.0Lf, %.1Lf%% added exactly, "
      "%.1Lf%% rescaled, %.1Lf%% left for BOLT to infer%s",
      count, count == 1 ? "" : "s", builds->target.header.source, total,
      weights[FATE_EXACT] * percent, weights[FATE_RESCALED] * percent,
      weights[FATE_INFERRED] * percent,
      plan->has_strangers ? " (give it --infer-stale-profile)" : "");
  for (size_t i = 0; i < count; i++)
    if (!header_hashes_comparable(&builds->others.items[i].header, &builds->target.header))
      strings_add_format(messages,
                         "%s: warning: its hash-func or dfs-order is not the target's, so its "
                         "functions pair without hashes and none adds exactly",
                         builds->others.items[i].header.source);
}

static struct block_sum *carry(struct builds *builds, struct header *header, string_list *messages,
                               struct error *err) {
  struct block_sum *reference = make_reference(builds, err);
  if (!reference)
    return NULL;
  size_t count = FIRST_OTHER + builds->others.count;
  struct plan plan = {header->samples, allocate(count, sizeof(struct origin)),
                      snapshot(reference, header)};
  plan.origins[REFERENCE] = (struct origin){reference, .is_pattern = true};
  plan.origins[OWN].sum = builds->own.sum;
  for (size_t i = 0; i < builds->own.sum->set.functions.count; i++)
    add_copy(&plan, (struct holder){&plan.origins[OWN], &builds->own.sum->set.functions.items[i]},
             1, false);
  qsort_r(builds->others.items, builds->others.count, sizeof(struct build), compare_builds, header);
  for (size_t i = FIRST_OTHER; i < count; i++)
    plan_build(&plan, &builds->others.items[i - FIRST_OTHER], &plan.origins[i]);
  profile_free(plan.reference);

  struct block_sum *sum = transfer(plan.origins, count, &plan.copies, err);
  if (plan.has_strangers)
    strings_insert(&header->origins, CARRIED_ORIGIN, strlen(CARRIED_ORIGIN));
  if (sum)
    report(&plan, builds, messages);
  for (size_t i = 0; i < count; i++)
    free(plan.origins[i].identities);
  free(plan.origins);
  free(plan.copies.items);
  free(plan.holders.items);
  names_free(&plan.held_names);
  block_sum_free(reference);
  return sum;
}

struct profile *onto_finish(struct builds *builds, const string_list *sum_keys,
                            string_list *messages, struct error *err) {
  struct profile *profile = profile_new();
  header_add(&profile->header, &builds->own.header);
  struct block_sum *carried = NULL;
  if (builds->others.count > 0) {
    header_add(&profile->header, &builds->target.header);
    if (!(carried = carry(builds, &profile->header, messages, err))) {
      profile_free(profile);
      return NULL;
    }
  }
  struct block_sum *sum = carried ? carried : builds->own.sum;
  bool saturated = false;
  block_sum_warn(sum, sum_keys, messages);
  block_sum_to_profile(sum, false, profile, &saturated);
  loader_warn_of_result(profile, saturated, messages);
  block_sum_free(carried);
  return profile;
}
