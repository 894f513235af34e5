#include "builds/local_names.h"

#include "builds/builds.h"
#include "model/fold.h"

/* The N of a name whose `suffix` is "N" or "FILE/N", or 0 if it is no local name. */
static unsigned long local_number(const char *suffix) {
  const char *slash = strrchr(suffix, '/'), *digits = slash ? slash + 1 : suffix;
  return digits[strspn(digits, "0123456789")] ? 0 : strtoul(digits, NULL, 10);
}

/* Both names start with `prefix` bytes, "f/". A number within one file is never the larger. */
static bool names_may_be_one(const char *plain, const char *with_file, size_t prefix) {
  if (strchr(plain + prefix, '/') || !strchr(with_file + prefix, '/'))
    return false;
  unsigned long number = local_number(with_file + prefix);
  return number > 0 && number <= local_number(plain + prefix);
}

/* A small function has too few offsets for a verdict, but the names are evidence too. */
static bool share_offsets(const struct function *a, const struct function *b) {
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < a->record_count && j < b->record_count;) {
    int order = COMPARE(a->records[i].from_offset, b->records[j].from_offset);
    shared += order == 0 && a->records[i].to_offset == b->records[j].to_offset;
    i += order <= 0;
    j += order >= 0;
  }
  return 2 * shared > MIN(a->record_count, b->record_count);
}

static enum code_verdict compare_code(const struct profile *profile, uint32_t a, uint32_t b) {
  const struct function *left = &profile->functions[a], *right = &profile->functions[b];
  enum code_verdict verdict =
      builds_compare_functions(&profile->header, left, &profile->header, right, true);
  return verdict == CODE_UNKNOWN && share_offsets(left, right) ? CODE_SAME : verdict;
}

struct pair {
  uint32_t plain, with_file;
  enum code_verdict verdict;
};

typedef ARRAY(struct pair) pair_list;

/* Functions are sorted by name, so those that start with "f/" stand together. */
static pair_list find_pairs(const struct profile *profile) {
  const struct function *functions = profile->functions;
  pair_list pairs = {0};
  for (uint32_t first = 0, end; first < profile->function_count; first = end) {
    const char *name = functions[first].name, *slash = strchr(name, '/');
    size_t prefix = slash ? (size_t)(slash - name) + 1 : 0, with_file = 0;
    for (end = first;
         slash && end < profile->function_count && strncmp(functions[end].name, name, prefix) == 0;
         end++)
      with_file += strchr(functions[end].name + prefix, '/') != NULL;
    for (uint32_t a = first; with_file > 0 && with_file < end - first && a < end; a++)
      for (uint32_t b = first; b < end; b++)
        if (names_may_be_one(functions[a].name, functions[b].name, prefix))
          *ARRAY_PUSH(pairs) = (struct pair){a, b, compare_code(profile, a, b)};
    end = MAX(end, first + 1);
  }
  return pairs;
}

bool local_names_fold(struct profile *profile, struct error *err) {
  pair_list pairs = find_pairs(profile);
  if (pairs.count == 0)
    return true;
  uint32_t *matches = allocate(profile->function_count, sizeof *matches);
  uint32_t *into = allocate(profile->function_count, sizeof *into);
  for (uint32_t f = 0; f < profile->function_count; f++)
    into[f] = f;
  for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
    matches[pair->plain] += pair->verdict == CODE_SAME;
    matches[pair->with_file] += pair->verdict == CODE_SAME;
  }
  bool *folded = allocate(profile->function_count, sizeof *folded), ok = true;
  for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
    if (pair->verdict == CODE_SAME && matches[pair->plain] == 1 && matches[pair->with_file] == 1) {
      into[pair->with_file] = pair->plain;
      folded[pair->plain] = folded[pair->with_file] = true;
    }
  }
  /* Within one build, other code means another function. */
  bool one_build = build_id_is_known(profile->header.build_id) && !profile->header.mixes_build_ids;
  for (const struct pair *pair = pairs.items; ok && pair < pairs.items + pairs.count; pair++)
    if (!folded[pair->plain] && !folded[pair->with_file] &&
        !(one_build && pair->verdict == CODE_CHANGED))
      ok =
          error_set(err,
                    "'%.500s' and '%.500s' may be one function, and BOLT would keep the counts of "
                    "only one name",
                    profile->functions[pair->plain].name, profile->functions[pair->with_file].name);
  profile_fold_functions(profile, into);
  free(folded);
  free(into);
  free(matches);
  free(pairs.items);
  return ok;
}
