/* Pairs open functions by their features. Rare features nominate a few candidates for each old
 * function, so that the work is linear; only those are scored. Every round's pairs give their
 * neighbours new features for the next. */
#include "compare/match_features.h"
#include "compare/match_passes.h"

#include <math.h>

enum { MAX_ROUNDS = 6, MAX_HOLDERS_TO_NOMINATE = 24, MAX_CANDIDATES = 8 };

/* The least score of a pair, and its least lead over the runner-up of either function. */
static const float LEAST_SCORE = 0.4F, LEAST_LEAD = 0.1F;
/* In one build, only what is all but identical can be one function under two names. */
static const float LEAST_SCORE_IN_ONE_BUILD = 0.9F;
/* Like names help, and unlike names do no harm: a renamed function has any name. */
static const float NAME_BONUS = 0.25F;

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
  return total > 0 ? 2 * shared[aspect] / total : 0;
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
  bool connected = old->totals[ASPECT_NEIGHBOURS] + new->totals[ASPECT_NEIGHBOURS] > 0;
  if (round->index.matching->one_build)
    return connected ? MIN(code, neighbours) : 0;
  return (connected ? (code + neighbours) / 2 : code * 0.6F) + NAME_BONUS * name;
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
static uint32_t take_favourite(struct round *round) {
  uint32_t *nominated = round->nominated.items;
  size_t best = 0;
  for (size_t i = 1; i < round->nominated.count; i++)
    if (round->votes[nominated[i]] > round->votes[nominated[best]])
      best = i;
  uint32_t favourite = nominated[best];
  nominated[best] = nominated[--round->nominated.count];
  round->votes[favourite] = 0;
  return favourite;
}

static void score_candidates(struct round *round, uint32_t o) {
  nominate(round, o);
  for (int i = 0; i < MAX_CANDIDATES && round->nominated.count > 0; i++) {
    uint32_t n = take_favourite(round);
    float score = score_pair(round, o, n);
    consider(&round->choices[OLD][o], n, score);
    consider(&round->choices[NEW][n], o, score);
  }
  for (size_t i = 0; i < round->nominated.count; i++)
    round->votes[round->nominated.items[i]] = 0;
}

static bool is_clear(const struct matching *matching, const struct choice *choice) {
  return choice->score >= (matching->one_build ? LEAST_SCORE_IN_ONE_BUILD : LEAST_SCORE) &&
         choice->score - choice->runner_up >= LEAST_LEAD;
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
  for (uint32_t o = 0; o < old_count; o++)
    score_candidates(&round, o);
  bool paired = false;
  for (uint32_t o = 0; o < old_count; o++) {
    uint32_t n = round.choices[OLD][o].function;
    if (is_clear(matching, &round.choices[OLD][o]) && round.choices[NEW][n].function == o &&
        is_clear(matching, &round.choices[NEW][n])) {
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

static bool has_open_function(const struct matching *matching, enum side side) {
  for (uint32_t f = 0; f < matching->profiles[side]->function_count; f++)
    if (match_is_open(matching, side, f))
      return true;
  return false;
}

void match_similar(struct matching *matching) {
  for (int i = 0; i < MAX_ROUNDS; i++)
    if (!has_open_function(matching, OLD) || !has_open_function(matching, NEW) ||
        !run_round(matching))
      break;
}
