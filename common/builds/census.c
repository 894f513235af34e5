/* Finds two files of different builds in a fleet, without comparing every pair.
 *
 * For every fact (builds/facts.h), the census notes the richest file that has it: its holder. A
 * file that holds almost nothing adds no evidence and is forgotten. A file of another build has
 * facts of its own, so it or a richer one of that build stays. At the end, the files that stayed
 * are compared, function by function, with the richest ones that ran that function. */
#include "builds/census.h"

#include "builds/facts.h"

#include <pthread.h>

enum {
  LEAST_HELD = FEW_NEAR_MISSES,
  FEW_FILES = 8, /* With more that stay, chance findings become likely. */
  RIVALS = 4,    /* Files that each function is compared with. */
};

struct census {
  bool keeps_all;
  struct fact_finder *finders; /* For each loader. */
  unsigned loaders;

  pthread_mutex_t lock;
  struct facts facts;
  ARRAY(struct census_file *) holders; /* For each fact. */
  ARRAY(int32_t) holder_counts;        /* Their `richness.facts`, for a quick look. */
  struct names build_ids;
  struct census_file *files;
  bool has_many;
};

struct census *census_new(unsigned loaders, bool keeps_all) {
  struct census *census = allocate(1, sizeof *census);
  *census = (struct census){keeps_all, allocate(loaders, sizeof(struct fact_finder)), loaders,
                            PTHREAD_MUTEX_INITIALIZER, .facts.only_hashed_names = !keeps_all};
  return census;
}

int census_file_order(const void *left, const void *right) {
  struct richness a = (*(struct census_file *const *)left)->richness;
  struct richness b = (*(struct census_file *const *)right)->richness;
  return a.facts != b.facts ? COMPARE(b.facts, a.facts) : COMPARE(b.hash, a.hash);
}

static void forget_if_unneeded(const struct census *census, struct census_file *file) {
  if (census->keeps_all || file->held >= LEAST_HELD)
    return;
  free(file->bits);
  file->bits = NULL;
}

/* Makes `file` the holder of each of its facts that a poorer file holds. */
static void take_facts(struct census *census, struct census_file *file,
                       const struct fact_finder *finder) {
  static const unsigned worth[] = {
      [FACT_CODE] = LEAST_HELD, [FACT_OFFSET] = 1, [FACT_DETAIL] = LEAST_HELD};
  for (size_t fact = 0; (fact = next_set_bit(file->bits, file->words, fact)) < 64 * file->words;
       fact++) {
    struct census_file **holder = &census->holders.items[fact];
    if (census->holder_counts.items[fact] > (int32_t)finder->count ||
        (*holder && census_file_order(holder, &file) < 0))
      continue;
    unsigned value = worth[census->facts.list.items[fact].kind];
    if (*holder) {
      (*holder)->held -= value;
      forget_if_unneeded(census, *holder);
    }
    *holder = file;
    census->holder_counts.items[fact] = (int32_t)finder->count;
    file->held += value;
  }
  forget_if_unneeded(census, file);
}

/* Most files of a large fleet end here, so the loop is one that compilers vectorise. */
static bool may_hold_any(const struct census *census, const struct fact_finder *finder) {
  int32_t count = (int32_t)finder->count;
  uint8_t any = 0;
  for (size_t fact = 0; fact < finder->has.count; fact++)
    any |= finder->has.items[fact] & (census->holder_counts.items[fact] <= count);
  return any;
}

/* `wanted` has the name, the position and the build-id. */
static struct census_file *enrol(struct census *census, const struct fact_finder *finder,
                                 struct census_file wanted) {
  ARRAY_EXTEND(census->holders, finder->has.count);
  ARRAY_EXTEND(census->holder_counts, finder->has.count);
  bool may_hold = may_hold_any(census, finder);
  if (!may_hold && !census->keeps_all)
    return NULL;
  wanted.richness.facts = finder->count;
  if (wanted.build_id) {
    uint32_t number = names_intern_string(&census->build_ids, wanted.build_id);
    wanted.build_id = names_text(&census->build_ids, number);
    wanted.richness.hash = hash_bytes(wanted.build_id, strlen(wanted.build_id));
  }
  wanted.words = finder->has.count / 64 + 1;
  wanted.bits = allocate(wanted.words, sizeof *wanted.bits);
  const uint8_t *has = finder->has.items;
  for (size_t fact = 0, left = finder->count; left > 0; left--, fact++) {
    fact = (size_t)((const uint8_t *)rawmemchr(has + fact, 1) - has);
    wanted.bits[fact / 64] |= (uint64_t)1 << fact % 64;
    wanted.richness.hash += census->facts.hashes.items[fact];
  }
  struct census_file *file;
  HASH_FIND(hh, census->files, &wanted.richness, sizeof wanted.richness, file);
  if (file) {
    free(wanted.bits);
    file->name = wanted.position < file->position ? wanted.name : file->name;
    file->position = MIN(file->position, wanted.position);
    return file;
  }
  *(file = allocate(1, sizeof *file)) = wanted;
  HASH_ADD(hh, census->files, richness, sizeof file->richness, file);
  if (may_hold)
    take_facts(census, file, finder);
  return file;
}

struct census_file *census_add(struct census *census, unsigned number, const struct file_view *view,
                               const char *name, size_t position) {
  struct fact_finder *finder = &census->finders[number];
  const char *build_id = build_id_is_known(view->header->build_id) ? view->header->build_id : NULL;
  fact_finder_start(finder, view);
  pthread_mutex_lock(&census->lock);
  fact_finder_finish(finder, view, &census->facts);
  struct census_file *file =
      enrol(census, finder, (struct census_file){{0}, name, build_id, position});
  pthread_mutex_unlock(&census->lock);
  return file;
}

struct signature census_signature(const struct census *census, const struct census_file *file) {
  struct signature signature =
      facts_signature(&census->facts, file->bits, file->words, file->richness.facts);
  signature.build_id = file->build_id;
  for (size_t i = 0; i < signature.functions.count; i++)
    signature.functions.items[i].is_one_of_many = census->has_many;
  return signature;
}

/* The richest files that ran a function of one stem. */
struct rivals {
  uint64_t stem;
  size_t count;
  struct rival {
    size_t file;
    const struct function_signature *function;
  } list[RIVALS];
  UT_hash_handle hh;
};

struct candidate {
  struct signature signature;
  size_t compared_with; /* The last file, plus one. */
  bool is_rival;
};

/* Returns an earlier file of another build than file number `file`, or `file`. */
static size_t challenge(struct rivals **stems, struct candidate *candidates, size_t file) {
  const struct signature *signature = &candidates[file].signature;
  for (size_t f = 0; f < signature->functions.count; f++) {
    const struct function_signature *function = &signature->functions.items[f];
    struct rivals *rivals;
    HASH_FIND(hh, *stems, &function->name_hashes.stem, sizeof(uint64_t), rivals);
    if (!rivals) {
      rivals = allocate(1, sizeof *rivals);
      rivals->stem = function->name_hashes.stem;
      HASH_ADD(hh, *stems, stem, sizeof rivals->stem, rivals);
    }
    for (const struct rival *rival = rivals->list; rival < rivals->list + rivals->count; rival++) {
      struct candidate *other = &candidates[rival->file];
      if (rival->file == file || other->compared_with == file + 1 ||
          !signature_is_suspect(function, rival->function))
        continue;
      other->compared_with = file + 1;
      if (signatures_differ(signature, &other->signature, NULL))
        return rival->file;
    }
    if (rivals->count < RIVALS) {
      rivals->list[rivals->count++] = (struct rival){file, function};
      candidates[file].is_rival = true;
    }
  }
  return file;
}

static void free_finders(struct census *census) {
  for (unsigned i = 0; i < census->loaders; i++)
    fact_finder_free(&census->finders[i]);
}

bool census_find_conflict(struct census *census, struct census_file *pair[2]) {
  free_finders(census);
  facts_close(&census->facts);
  ARRAY(struct census_file *) files = {0};
  for (struct census_file *file = census->files; file; file = file->hh.next)
    if (file->held >= LEAST_HELD)
      *ARRAY_PUSH(files) = file;
  sort(files.items, files.count, sizeof(struct census_file *), census_file_order);
  census->has_many = files.count > FEW_FILES;
  struct candidate *candidates = allocate(files.count, sizeof *candidates);
  struct rivals *stems = NULL;
  bool found = false;
  for (size_t i = 0; i < files.count && !found; i++) {
    candidates[i].signature = census_signature(census, files.items[i]);
    size_t other = challenge(&stems, candidates, i);
    found = other != i;
    pair[0] = files.items[other];
    pair[1] = files.items[i];
    if (!candidates[i].is_rival) {
      signature_free(&candidates[i].signature);
      candidates[i] = (struct candidate){0};
    }
  }
  for (size_t i = 0; i < files.count; i++)
    signature_free(&candidates[i].signature);
  MAP_FREE(stems);
  free(candidates);
  free(files.items);
  return found;
}

void census_free(struct census *census) {
  if (!census)
    return;
  free_finders(census);
  for (struct census_file *file = census->files; file; file = file->hh.next)
    free(file->bits);
  MAP_FREE(census->files);
  facts_free(&census->facts);
  names_free(&census->build_ids);
  free(census->holders.items);
  free(census->holder_counts.items);
  free(census->finders);
  free(census);
}
