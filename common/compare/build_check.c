#include "compare/build_check.h"

/* Sparser functions, or fewer, disagree by chance. More than MOST_FUNCTIONS add only time. */
enum { LEAST_OFFSETS = 8, LEAST_AVERAGE = 10, LEAST_FUNCTIONS = 8, MOST_FUNCTIONS = 200 };

enum offsets_verdict offsets_verdict(struct offset_use a, struct offset_use b, uint64_t shared) {
  uint64_t fewer = MIN(a.offsets, b.offsets);
  if (fewer < LEAST_OFFSETS || MAX(a.count / a.offsets, b.count / b.offsets) < LEAST_AVERAGE)
    return OFFSETS_TOO_FEW;
  return 2 * shared < fewer ? OFFSETS_DISAGREE : OFFSETS_AGREE;
}

bool builds_differ(struct build_evidence evidence) {
  return evidence.compared >= LEAST_FUNCTIONS && 2 * evidence.disagreeing > evidence.compared;
}

struct site_key {
  uint64_t function, offset;
};

struct candidate {
  struct name name;
  uint32_t symbol;
  uint64_t records, count;
};

static int compare_candidates(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->name.text, b->name.text);
}

/* Returns the reference's number for each symbol, plus one; 0 for those not chosen. */
static uint32_t *choose_functions(struct build_reference *reference, const struct record_sum *sum) {
  size_t symbols = sum->symbols.list.count, kept = 0;
  struct candidate *candidates = allocate(symbols, sizeof *candidates);
  for (size_t i = 0; i < sum->pending.count; i++) {
    struct candidate *source = &candidates[sum->slots.items[sum->pending.items[i].slot].key.from];
    source->records++;
    source->count = count_add(source->count, sum->pending.items[i].count);
  }
  for (uint32_t i = 0; i < symbols; i++)
    if (candidates[i].records >= LEAST_OFFSETS && record_sum_kind(sum, i) == SYMBOL_CODE)
      candidates[kept++] =
          (struct candidate){sum->symbols.list.items[i], i, 0, candidates[i].count};
  sort(candidates, kept, sizeof *candidates, compare_candidates);
  uint32_t *numbers = allocate(symbols, sizeof *numbers);
  for (size_t i = 0; i < MIN(kept, MOST_FUNCTIONS); i++) {
    struct name name = candidates[i].name;
    numbers[candidates[i].symbol] = names_intern(&reference->functions, name.text, name.length) + 1;
    *ARRAY_PUSH(reference->uses) = (struct offset_use){0, candidates[i].count};
  }
  free(candidates);
  return numbers;
}

void build_reference_take(struct build_reference *reference, const struct record_sum *sum) {
  build_reference_free(reference);
  uint32_t *numbers = choose_functions(reference, sum);
  for (size_t i = 0; i < sum->pending.count; i++) {
    const struct record_key *key = &sum->slots.items[sum->pending.items[i].slot].key;
    if (!numbers[key->from])
      continue;
    struct site_key site = {numbers[key->from] - 1, key->from_offset};
    size_t known = reference->sites.list.count;
    reference->uses.items[site.function].offsets +=
        names_intern(&reference->sites, &site, sizeof site) == known;
  }
  free(numbers);
}

bool build_reference_is_useful(const struct build_reference *reference) {
  return reference->uses.count >= LEAST_FUNCTIONS;
}

void build_reference_free(struct build_reference *reference) {
  names_free(&reference->functions);
  names_free(&reference->sites);
  free(reference->uses.items);
  *reference = (struct build_reference){0};
}

static uint32_t site_of(struct build_checker *checker, const struct build_reference *reference,
                        const struct record_key *key) {
  uint32_t function = checker->functions.items[key->from];
  if (function == INDEX_NONE)
    return INDEX_NONE;
  struct site_key site = {function, key->from_offset};
  uint32_t id = names_intern(&checker->site_keys, &site, sizeof site);
  if (id == checker->sites.count)
    *ARRAY_PUSH(checker->sites) = (struct checked_site){
        function, 0, names_find(&reference->sites, &site, sizeof site) != INDEX_NONE};
  return id;
}

/* Looks up the symbols and slots that the sum has gained since the last file. */
static void catch_up(struct build_checker *checker, const struct build_reference *reference,
                     const struct record_sum *sum) {
  for (size_t i = checker->functions.count; i < sum->symbols.list.count; i++) {
    struct name name = sum->symbols.list.items[i];
    *ARRAY_PUSH(checker->functions) = names_find(&reference->functions, name.text, name.length);
  }
  for (size_t i = checker->slots.count; i < sum->slots.count; i++) {
    uint32_t site = site_of(checker, reference, &sum->slots.items[i].key);
    *ARRAY_PUSH(checker->slots) = site;
  }
}

struct build_evidence build_check(struct build_checker *checker,
                                  const struct build_reference *reference,
                                  const struct record_sum *sum) {
  struct build_evidence evidence = {0};
  if (!build_reference_is_useful(reference) || sum->pending.count < LEAST_FUNCTIONS * LEAST_OFFSETS)
    return evidence;
  catch_up(checker, reference, sum);
  struct tally {
    struct offset_use use;
    uint64_t shared;
  } *tallies = allocate(reference->uses.count, sizeof *tallies);
  uint32_t file = ++checker->file;
  for (size_t i = 0; i < sum->pending.count; i++) {
    uint32_t id = checker->slots.items[sum->pending.items[i].slot];
    if (id == INDEX_NONE)
      continue;
    struct checked_site *site = &checker->sites.items[id];
    struct tally *tally = &tallies[site->function];
    bool first = site->last_file != file;
    site->last_file = file;
    tally->use.offsets += first;
    tally->shared += first & site->in_reference;
    tally->use.count = count_add(tally->use.count, sum->pending.items[i].count);
  }
  for (size_t f = 0; f < reference->uses.count; f++) {
    enum offsets_verdict verdict =
        offsets_verdict(reference->uses.items[f], tallies[f].use, tallies[f].shared);
    evidence.compared += verdict != OFFSETS_TOO_FEW;
    evidence.disagreeing += verdict == OFFSETS_DISAGREE;
  }
  free(tallies);
  return evidence;
}

void build_checker_free(struct build_checker *checker) {
  free(checker->functions.items);
  free(checker->slots.items);
  names_free(&checker->site_keys);
  free(checker->sites.items);
  *checker = (struct build_checker){0};
}
