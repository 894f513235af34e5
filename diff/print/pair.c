#include "diff/print/pair.h"

#include "diff/compare/code.h"

void shown_pair_make(struct shown_pair *pair, struct wording *words, const struct change *change,
                     struct source_text *texts) {
  const struct review *review = words->review;
  const struct binaries *binaries = review->binaries;
  *pair = (struct shown_pair){0};
  const struct function *located[SIDES];
  for (enum side side = OLD; side < SIDES; side++) {
    const struct side_binary *own = &binaries->sides[side];
    struct located_context context = {own->binary ? &own->locator : NULL, own->lines,
                                      &words->labels[side], texts};
    located[side] = located_function(&pair->located[side], &context, change->functions[side]);
  }
  bool is_pair = change->match != MATCH_NONE, both = located[OLD] && located[NEW];
  for (enum side side = OLD; side < SIDES; side++)
    pair->functions[side] = located[side] && (both || texts || !is_pair)
                                ? located[side]
                                : change_function(review, change, side);
  const struct function *old = pair->functions[OLD], *new = pair->functions[NEW];
  if (both) {
    struct code_pairs pairs =
        code_pair_blocks(&binaries->matching, binaries_cfg(binaries, OLD, change->functions[OLD]),
                         binaries_cfg(binaries, NEW, change->functions[NEW]));
    pair->blocks = pairs.blocks;
    free(pairs.branches);
  }
  pair->comparable =
      both || (is_pair && edges_comparable(&review->matching) && !old->listing == !new->listing);
  if (pair->comparable && !both && old->blocks && !blocks_share_ids(&review->matching, old, new))
    pair->blocks = match_blocks(&review->matching, old, new);
}

void shown_pair_free(struct shown_pair *pair) {
  block_matching_free(&pair->blocks);
  arena_free(&pair->located[OLD].arena);
  arena_free(&pair->located[NEW].arena);
}
