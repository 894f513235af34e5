#include "diff/compare/review.h"

#include <math.h>

const struct function *change_function(const struct review *review, const struct change *change,
                                       enum side side) {
  uint32_t function = change->functions[side];
  return function == NO_FUNCTION ? NULL : &review->matching.profiles[side]->functions[function];
}

void review_free(struct review *review) {
  matching_free(&review->matching);
  free(review->changes.items);
  free(review->flips.items);
}

static double movement(const struct change *change) {
  return fabs(change->shares[NEW] - change->shares[OLD]);
}

static int compare_movement(const void *left, const void *right) {
  const struct change *a = *(const struct change *const *)left;
  const struct change *b = *(const struct change *const *)right;
  return movement(a) != movement(b) ? COMPARE(movement(b), movement(a)) : COMPARE(a, b);
}

change_list review_by_movement(const struct review *review) {
  change_list list = {0};
  for (size_t i = 0; i < review->changes.count; i++)
    if (review->changes.items[i].selected)
      *ARRAY_PUSH(list) = &review->changes.items[i];
  sort(list.items, list.count, sizeof(void *), compare_movement);
  return list;
}

/* Their new shares are their larger ones, so they are in order already. */
change_list review_missed(const struct review *review) {
  change_list list = {0};
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (change->selected && !change->covered && change->weights[NEW] > 0)
      *ARRAY_PUSH(list) = change;
  }
  return list;
}
