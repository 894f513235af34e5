#include "builds/build_check.h"

/* Sparser functions, or fewer, disagree by chance. More than MOST_FUNCTIONS add only time. */
enum { LEAST_OFFSETS = 8, LEAST_AVERAGE = 10, LEAST_FUNCTIONS = 8, MOST_FUNCTIONS = 200 };

static bool is_dense(struct offset_use use, uint64_t unit) {
  return use.count / use.offsets / MAX(unit, 1) >= LEAST_AVERAGE;
}

enum offsets_verdict offsets_verdict(struct offset_use a, struct offset_use b, uint64_t shared) {
  uint64_t fewer = MIN(a.offsets, b.offsets);
  if (fewer < LEAST_OFFSETS || !(is_dense(a, 1) || is_dense(b, 1)))
    return OFFSETS_TOO_FEW;
  /* A few samples that were scaled up only look dense, and may well miss half of each other. */
  uint64_t parts = is_dense(a, a.unit) || is_dense(b, b.unit) ? 2 : 8;
  return parts * shared < fewer ? OFFSETS_DISAGREE : OFFSETS_AGREE;
}

/* In a sparse sample many records were seen just once, and so share the least count. */
static uint64_t sample_unit(const struct record_sum *sum) {
  uint64_t least = UINT64_MAX, ties = 0;
  for (size_t i = 0; i < sum->pending.count; i++) {
    uint64_t count = sum->pending.items[i].count;
    if (count > 0 && count < least) {
      least = count;
      ties = 0;
    }
    ties += count == least;
  }
  return 5 * ties >= sum->pending.count ? least : 1;
}

bool build_evidence_suffices(struct build_evidence evidence) {
  return evidence.compared >= LEAST_FUNCTIONS;
}

bool builds_differ(struct build_evidence evidence) {
  return build_evidence_suffices(evidence) && 2 * evidence.disagreeing > evidence.compared;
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
  uint64_t unit = sample_unit(sum);
  for (size_t i = 0; i < MIN(kept, MOST_FUNCTIONS); i++) {
    struct name name = candidates[i].name;
    numbers[candidates[i].symbol] = names_intern(&reference->functions, name.text, name.length) + 1;
    *ARRAY_PUSH(reference->uses) = (struct offset_use){0, candidates[i].count, unit};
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

struct tally {
  struct offset_use use;
  uint64_t shared;
};

static struct build_evidence weigh_evidence(const struct build_reference *reference,
                                            const struct tally *tallies, uint64_t unit) {
  struct build_evidence evidence = {0};
  for (size_t f = 0; f < reference->uses.count; f++) {
    struct offset_use use = {tallies[f].use.offsets, tallies[f].use.count, unit};
    enum offsets_verdict verdict =
        offsets_verdict(reference->uses.items[f], use, tallies[f].shared);
    evidence.compared += verdict != OFFSETS_TOO_FEW;
    evidence.disagreeing += verdict == OFFSETS_DISAGREE;
  }
  return evidence;
}

struct build_evidence build_check(struct build_checker *checker,
                                  const struct build_reference *reference,
                                  const struct record_sum *sum) {
  struct build_evidence evidence = {0};
  if (!build_reference_is_useful(reference) || sum->pending.count < LEAST_FUNCTIONS * LEAST_OFFSETS)
    return evidence;
  catch_up(checker, reference, sum);
  struct tally *tallies = allocate(reference->uses.count, sizeof *tallies);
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
  evidence = weigh_evidence(reference, tallies, 1);
  if (builds_differ(evidence)) /* Rare, so the unit is worth a pass only now. */
    evidence = weigh_evidence(reference, tallies, sample_unit(sum));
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
