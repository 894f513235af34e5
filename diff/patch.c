#include "diff/patch.h"

#include "diff/unified.h"

bool patch_make(struct text *patch, struct story *story, const struct change *change, bool colour) {
  const struct review *review = story->review;
  patch->length = 0;
  if (!review->settings->unified || !review->differs || !change->selected)
    return false;
  /* The texts of fdata and YAML have no line in common. */
  const struct profile *const *profiles = review->matching.profiles;
  if (change->match != MATCH_NONE && profiles[OLD]->header.format != profiles[NEW]->header.format)
    return false;
  return unified_add(patch, (struct unified_side){&story->labels[OLD], change->functions[OLD]},
                     (struct unified_side){&story->labels[NEW], change->functions[NEW]}, colour);
}
