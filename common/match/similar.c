/* Pairs renamed functions by the features that they share (features.c). Scoring every old function
 * against every new one would take quadratic time, so rare features nominate a few candidates for
 * each, and only those are scored. A pair must be clearly the best for both of its functions. Its
 * callers and callees then have one more paired neighbour, so the pass repeats. */
#include "match/similar.h"

#include "match/features.h"

/* The figures here and in features.c were chosen with the experiment in bench/matching. */
enum { MAX_ROUNDS = 6, MAX_HOLDERS_TO_NOMINATE = 32, MAX_CANDIDATES = 8 };

/* A pair needs this score, and the runner-up of either function at most this part of it. */
static const float LEAST_SCORE = 0.39F, RUNNER_UP_FACTOR = 0.75F;
/* A feature that no function of the other side has comes of an edit or of another workload. It
 * says less against a pair than one that points to another candidate. The first few count in
 * full, or any two small functions would look alike. */
static const float ONE_SIDED_FACTOR = 0.15F, ONE_SIDED_IN_FULL = 8;
/* Like names help, and unlike names do no harm: a renamed function has any name. */
static const float NAME_BONUS = 0.1F;
/* Two choices of one dispatcher have the same neighbours and nothing else in common. So a pair
 * needs some like code, or a like name, or this much weight of neighbours in common. */
static const float LEAST_CODE = 0.05F, LIKE_NAME = 0.5F, MANY_NEIGHBOURS = 8;
/* Any two programs call the same library functions, so between them only the code counts. */
static const float MOSTLY_LIKE_CODE = 0.5F, MUCH_CODE = 16;
/* Where there are only offsets or sizes to go by, fewer records or blocks are alike by chance. */
enum { DISTINCTIVE_RECORDS = 5, DISTINCTIVE_UNHASHED_BLOCKS = 4 };

struct choice {
  uint32_t function;
  float score, runner_up;
};

struct round {
  struct feature_index index;
  struct choice *choices[SIDES];
  float *votes;              /* By new function; zero between old functions. */
  ARRAY(uint32_t) nominated; /* The new functions with votes. */
  uint32_t *marks;           /* By feature: 1 + the last old function that had it. */
};

/* The share of two functions' weight in one aspect that they have in common. */
static float likeness(const float *shared, const struct description *old,
                      const struct description *new, enum aspect aspect) {
  float total = old->totals[aspect] + new->totals[aspect];
  float one_sided = old->one_sided[aspect] + new->one_sided[aspect];
  total -= (1 - ONE_SIDED_FACTOR) * MAX(one_sided - ONE_SIDED_IN_FULL, 0);
  return total > 0 ? 2 * shared[aspect] / total : 0;
}

static bool has_little_code(const struct matching *matching, enum side side, uint32_t index) {
  const struct function *function = &matching->profiles[side]->functions[index];
  if (function->block_count > 0 && matching->hashes_comparable && function->blocks[0].hash)
    return false;
  return function->record_count < DISTINCTIVE_RECORDS &&
         function->block_count < DISTINCTIVE_UNHASHED_BLOCKS;
}

/* False if like features of the two functions' code prove nothing. fdata can tell no more of a
 * small function than its offsets, so they must do once a second build has made renames likely. */
static bool code_is_evidence(const struct matching *matching, uint32_t o, uint32_t n) {
  if (!has_little_code(matching, OLD, o) || !has_little_code(matching, NEW, n))
    return true;
  if (match_both_are(matching, FORMAT_FDATA))
    return matching->two_builds;
  return match_code_verdict(matching, &matching->profiles[OLD]->functions[o],
                            &matching->profiles[NEW]->functions[n]) == CODE_SAME;
}

static float score_pair(const struct round *round, uint32_t o, uint32_t n) {
  const struct description *old = &round->index.descriptions[OLD][o];
  const struct description *new = &round->index.descriptions[NEW][n];
  float shared[ASPECTS] = {0};
  for (size_t i = 0; i < new->features.count; i++) {
    uint32_t id = new->features.items[i];
    const struct feature *feature = &round->index.features.items[id];
    if (round->marks[id] == o + 1)
      shared[feature->aspect] += feature->weight;
  }
  float code = likeness(shared, old, new, ASPECT_CODE);
  float neighbours = likeness(shared, old, new, ASPECT_NEIGHBOURS);
  float name = likeness(shared, old, new, ASPECT_NAME);
  const struct matching *matching = round->index.matching;
  if (matching->one_build && !match_is_copy(matching, o, n))
    return 0;
  /* Samples lie anywhere in a function, and have no calls: a few of them match by chance. */
  if (matching->profiles[OLD]->header.samples && !matching->hashes_comparable &&
      (has_little_code(matching, OLD, o) || has_little_code(matching, NEW, n)))
    return 0;
  if (matching->unrelated && (code < MOSTLY_LIKE_CODE || shared[ASPECT_CODE] < MUCH_CODE))
    return 0;
  bool like_code = code >= LEAST_CODE && code_is_evidence(matching, o, n);
  if (!like_code && name < LIKE_NAME && shared[ASPECT_NEIGHBOURS] < MANY_NEIGHBOURS)
    return 0;
  return (code + neighbours) / 2 + NAME_BONUS * name;
}

static void consider(struct choice *choice, uint32_t function, float score) {
  if (score > choice->score)
    *choice = (struct choice){function, score, choice->score};
  else
    choice->runner_up = MAX(choice->runner_up, score);
}

static void nominate(struct round *round, uint32_t o) {
  const struct description *old = &round->index.descriptions[OLD][o];
  round->nominated.count = 0;
  for (size_t i = 0; i < old->features.count; i++) {
    const struct feature *feature = &round->index.features.items[old->features.items[i]];
    round->marks[old->features.items[i]] = o + 1;
    if (feature->holders[NEW] > MAX_HOLDERS_TO_NOMINATE)
      continue;
    for (uint32_t h = 0; h < feature->holders[NEW]; h++) {
      uint32_t n = round->index.new_holders[feature->first_holder + h];
      if (round->votes[n] == 0)
        *ARRAY_PUSH(round->nominated) = n;
      round->votes[n] += feature->weight;
    }
  }
}

/* Removes the nominee with the most votes from the list, which is not empty. */
static uint32_t pop_best_candidate(struct round *round) {
  uint32_t *nominated = round->nominated.items;
  size_t best = 0;
  for (size_t i = 1; i < round->nominated.count; i++)
    if (round->votes[nominated[i]] > round->votes[nominated[best]])
      best = i;
  uint32_t candidate = nominated[best];
  nominated[best] = nominated[--round->nominated.count];
  round->votes[candidate] = 0;
  return candidate;
}

static void score_candidates(struct round *round, uint32_t o) {
  nominate(round, o);
  for (int i = 0; i < MAX_CANDIDATES && round->nominated.count > 0; i++) {
    uint32_t n = pop_best_candidate(round);
    float score = score_pair(round, o, n);
    consider(&round->choices[OLD][o], n, score);
    consider(&round->choices[NEW][n], o, score);
  }
  for (size_t i = 0; i < round->nominated.count; i++)
    round->votes[round->nominated.items[i]] = 0;
}

static bool is_clear(const struct choice *choice) {
  return choice->score >= LEAST_SCORE && choice->runner_up <= RUNNER_UP_FACTOR * choice->score;
}

/* False if it made no pair. */
static bool run_round(struct matching *matching) {
  uint32_t old_count = matching->profiles[OLD]->function_count;
  uint32_t new_count = matching->profiles[NEW]->function_count;
  struct round round = {
      .index = feature_index_build(matching),
      .choices = {allocate(old_count, sizeof(struct choice)),
                  allocate(new_count, sizeof(struct choice))},
      .votes = allocate(new_count, sizeof(float)),
  };
  round.marks = allocate(round.index.features.count, sizeof *round.marks);
  /* A PLT stub is nothing but its name. */
  for (uint32_t o = 0; o < old_count; o++)
    if (!strstr(matching->profiles[OLD]->functions[o].name, "@PLT"))
      score_candidates(&round, o);
  bool paired = false;
  for (uint32_t o = 0; o < old_count; o++) {
    uint32_t n = round.choices[OLD][o].function;
    if (is_clear(&round.choices[OLD][o]) && round.choices[NEW][n].function == o &&
        is_clear(&round.choices[NEW][n])) {
      match_pair(matching, o, n, MATCH_SIMILAR);
      paired = true;
    }
  }
  feature_index_free(&round.index);
  free(round.choices[OLD]);
  free(round.choices[NEW]);
  free(round.votes);
  free(round.nominated.items);
  free(round.marks);
  return paired;
}

static bool has_unpaired_function(const struct matching *matching, enum side side) {
  for (uint32_t f = 0; f < matching->profiles[side]->function_count; f++)
    if (match_is_unpaired(matching, side, f))
      return true;
  return false;
}

void match_similar(struct matching *matching) {
  for (int i = 0; i < MAX_ROUNDS; i++)
    if (!has_unpaired_function(matching, OLD) || !has_unpaired_function(matching, NEW) ||
        !run_round(matching))
      break;
}
