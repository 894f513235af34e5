/* Sorts files by build. A build's signature is put together from those of its files, the richest
 * first, and a file that fits no build starts another. A sparse file may fit several builds. It
 * goes to the one that most files fit alone, so that a single odd host does not draw others in. */
#include "builds/groups.h"

struct build {
  struct signature signature; /* Its functions point into the signatures of `parts`. */
  ARRAY(uint64_t *) parts;
  size_t certain, members; /* Files that fit no other, and all that it is given. */
  uint32_t rank;
};

/* A run of members with one signature. */
struct twins {
  struct build_member **members;
  size_t count;
  struct build *build;
  bool is_certain;
};

typedef ARRAY(struct build *) build_list;

static bool fits(const struct signature *signature, const struct build *build) {
  return !build_ids_conflict(signature->build_id, build->signature.build_id) &&
         !signatures_differ(signature, &build->signature, NULL);
}

static size_t first_fit(const struct signature *signature, const build_list *builds, size_t from) {
  while (from < builds->count && !fits(signature, builds->items[from]))
    from++;
  return from;
}

/* Adds the functions that the build lacks, and frees `signature`. */
static void absorb(struct build *build, struct signature *signature) {
  struct signature *own = &build->signature;
  size_t known = own->functions.count;
  for (size_t i = 0; i < signature->functions.count; i++) {
    const struct function_signature *function = &signature->functions.items[i];
    if (!known ||
        !bsearch(function, own->functions.items, known, sizeof *function, signature_order))
      *ARRAY_PUSH(own->functions) = *function;
  }
  if (own->functions.count > known) {
    sort(own->functions.items, own->functions.count, sizeof *own->functions.items, signature_order);
    *ARRAY_PUSH(build->parts) = signature->offsets;
    signature->offsets = NULL;
  }
  if (!own->build_id)
    own->build_id = signature->build_id;
  signature_free(signature);
}

static struct build *place(build_list *builds, struct signature signature) {
  size_t fit = first_fit(&signature, builds, 0);
  struct build *build = fit < builds->count ? builds->items[fit] : allocate(1, sizeof *build);
  if (fit == builds->count)
    *ARRAY_PUSH(*builds) = build;
  absorb(build, &signature);
  return build;
}

static int compare_members(const void *left, const void *right) {
  return census_file_order(&(*(struct build_member *const *)left)->file,
                           &(*(struct build_member *const *)right)->file);
}

static int compare_builds(const void *left, const void *right) {
  const struct build *a = *(struct build *const *)left, *b = *(struct build *const *)right;
  if (a->members != b->members)
    return COMPARE(b->members, a->members);
  return a->certain != b->certain ? COMPARE(b->certain, a->certain) : COMPARE(a->rank, b->rank);
}

static void rank_builds(build_list *builds) {
  for (uint32_t i = 0; i < builds->count; i++)
    builds->items[i]->rank = i;
  sort(builds->items, builds->count, sizeof(struct build *), compare_builds);
  for (uint32_t i = 0; i < builds->count; i++)
    builds->items[i]->rank = i;
}

static void settle(const struct census *census, build_list *builds, struct twins *all,
                   size_t count) {
  for (struct twins *twins = all; twins < all + count; twins++)
    twins->build = place(builds, census_signature(census, twins->members[0]->file));
  for (struct twins *twins = all; twins < all + count; twins++) {
    struct signature signature = census_signature(census, twins->members[0]->file);
    size_t first = first_fit(&signature, builds, 0);
    twins->is_certain =
        first == builds->count || first_fit(&signature, builds, first + 1) == builds->count;
    twins->build = first < builds->count ? builds->items[first] : twins->build;
    twins->build->certain += twins->is_certain ? twins->count : 0;
    signature_free(&signature);
  }
  rank_builds(builds);
  for (struct twins *twins = all; twins < all + count; twins++) {
    if (!twins->is_certain) {
      struct signature signature = census_signature(census, twins->members[0]->file);
      twins->build = builds->items[first_fit(&signature, builds, 0)];
      signature_free(&signature);
    }
    twins->build->members += twins->count;
  }
  rank_builds(builds);
}

static void explain(const struct census *census, const struct twins *twins,
                    const struct build *largest) {
  struct signature signature = census_signature(census, twins->members[0]->file);
  struct text reason = {0}, code = {0};
  bool other_code = signatures_differ(&signature, &largest->signature, &code);
  if (build_ids_conflict(signature.build_id, largest->signature.build_id))
    text_add_format(&reason, "its build-id is %.100s%s", signature.build_id,
                    other_code ? ", and " : "");
  else if (!other_code)
    text_add_string(&reason, "it fits a smaller group of hosts too");
  text_add_string(&reason, text_string(&code));
  for (size_t i = 0; i < twins->count; i++) {
    twins->members[i]->build = twins->build->rank;
    twins->members[i]->reason = copy_string(text_string(&reason));
  }
  text_free(&reason);
  text_free(&code);
  signature_free(&signature);
}

static bool has_two_build_ids(const struct build_member *members, size_t count) {
  const char *known = NULL;
  for (size_t i = 0; i < count; i++) {
    if (build_ids_conflict(known, members[i].file->build_id))
      return true;
    known = known ? known : members[i].file->build_id;
  }
  return false;
}

void builds_group(struct census *census, struct build_member *members, size_t count) {
  struct census_file *pair[2];
  bool has_conflict = census_find_conflict(census, pair);
  if (!has_conflict && !has_two_build_ids(members, count))
    return;
  struct build_member **order = allocate(count, sizeof(struct build_member *));
  for (size_t i = 0; i < count; i++)
    order[i] = &members[i];
  sort(order, count, sizeof(struct build_member *), compare_members);
  ARRAY(struct twins) twins = {0};
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || order[i]->file != order[i - 1]->file)
      *ARRAY_PUSH(twins) = (struct twins){&order[i]};
    twins.items[twins.count - 1].count++;
  }
  /* The two files that would stop a merge go first, so that they cannot end up in one build. */
  build_list builds = {0};
  for (int i = 0; has_conflict && i < 2; i++)
    place(&builds, census_signature(census, pair[i]));
  settle(census, &builds, twins.items, twins.count);
  for (size_t i = 0; i < twins.count; i++)
    if (twins.items[i].build->rank > 0)
      explain(census, &twins.items[i], builds.items[0]);

  for (size_t i = 0; i < builds.count; i++) {
    struct build *build = builds.items[i];
    for (size_t part = 0; part < build->parts.count; part++)
      free(build->parts.items[part]);
    free(build->parts.items);
    signature_free(&build->signature);
    free(build);
  }
  free(builds.items);
  free(twins.items);
  free(order);
}
