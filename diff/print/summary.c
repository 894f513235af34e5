/* The verdict, and the sentences that back it or limit it. */
#include "diff/print/summary.h"

#include <math.h>

static const char *without_counts(const struct review *review) {
  if (review->totals[OLD] > 0)
    return "The new profile has no counts.";
  if (review->totals[NEW] > 0)
    return "The old profile has no counts.";
  if (!review->differs)
    return "No change. Neither profile has counts.";
  return review->code == CODE_CHANGED ? "Changed code. Neither profile has counts."
                                      : "Neither profile has counts.";
}

static const char *find_verdict(struct summary *summary) {
  const struct review *review = summary->words.review;
  if (review->totals[OLD] == 0 || review->totals[NEW] == 0)
    return without_counts(review);
  if (!review->differs && isnan(review->edge_overlap))
    return "Same workload: no function's share changed.";
  if (!review->differs && review->totals[OLD] != review->totals[NEW])
    return word_format(&summary->words, "Same code, same workload: no change but scale (x%.4g).",
                       review->totals[NEW] / review->totals[OLD]);
  if (!review->differs)
    return "Same code, same workload: no change.";
  if (review->paired.count == 0)
    return "The profiles have no function in common.";
  if (review->mixes_kinds)
    return review->code == CODE_CHANGED ? "Changed code; samples against branch counts."
                                        : "Samples against branch counts.";
  if (review->matching.unrelated && review->code != CODE_SAME &&
      review->workload == WORKLOAD_DIFFERENT)
    return "The profiles have few functions in common; they may be of two programs.";
  if (review->workload == WORKLOAD_UNKNOWN)
    return "Same hot functions, other paths; the code may or may not have changed.";
  bool same = review->workload == WORKLOAD_SAME;
  if (review->code == CODE_CHANGED)
    return same ? "Changed code, same workload." : "Changed code, different workload.";
  if (review->code == CODE_SAME)
    return same ? "Same code, same workload, with small differences."
                : "Same code, different workload.";
  return same ? "Same workload; the code may or may not have changed."
              : "Different workload; the code may or may not have changed.";
}

/* In a sentence, a share of nothing reads better as a number than as a dash. */
static struct figure percent(double share) {
  return share == 0 ? (struct figure){"0%"} : figure_share(share);
}

static const char *word_advice(struct summary *summary) {
  static const char *const advice[] = {
      [REFRESH_UNKNOWN] = "Nothing calls for a refresh: the old profile serves",
      [REFRESH_NO] = "Keep the old profile: it serves",
      [REFRESH_STALE] = "Refresh the old profile: it serves",
      [REFRESH_UNCOVERED] = "Train on more: the old run missed hot code. Its profile serves"};
  const struct review *review = summary->words.review;
  if (!review->differs || review->totals[OLD] == 0 || review->totals[NEW] == 0)
    return "";
  return word_format(&summary->words, "%s %s%s of the new weight.", advice[review->refresh],
                     review->still_valid_is_bound ? "at most " : "",
                     percent(review->still_valid).text);
}

static const char *word_overlap(struct summary *summary) {
  const struct review *review = summary->words.review;
  if (isnan(review->function_overlap))
    return "";
  if (isnan(review->edge_overlap))
    return word_format(&summary->words, "Overlap: functions %s.",
                       percent(review->function_overlap).text);
  bool is_bound = review_edge_overlap_is_bound(review);
  return word_format(&summary->words, "Overlap: functions %s, edges %s%s.",
                     percent(review->function_overlap).text, is_bound ? "at least " : "",
                     percent(review->edge_overlap).text);
}

static const char *word_figures(struct summary *summary) {
  const char *overlap = word_overlap(summary);
  if (!*summary->advice)
    return overlap;
  return word_format(&summary->words, "Coverage: %s of the new weight.%s%s",
                     percent(summary->words.review->coverage).text, *overlap ? " " : "", overlap);
}

static const char *word_weight(struct summary *summary, const struct function_group *group,
                               enum side side) {
  if (summary->words.review->totals[side] == 0)
    return "";
  bool is_bound =
      group == &summary->words.review->changed && summary->words.review->changed_is_bound;
  return word_format(&summary->words, " (%s%s of the %s weight)", is_bound ? "at least " : "",
                     percent(group->shares[side]).text, side == OLD ? "old" : "new");
}

static void note_code(struct summary *summary) {
  const struct review *review = summary->words.review;
  if (review->changed.count > 0)
    strings_add_format(
        &summary->notes, "Code changed in %s%s of %s paired function%s%s%s.",
        review->changed_is_bound ? "at least " : "", figure_count(review->changed.count).text,
        figure_count(review->paired.count).text, plural(review->paired.count),
        word_weight(summary, &review->changed, NEW),
        profile_has_blocks(review->matching.profiles[NEW]) || !review->changed_is_bound
            ? ""
            : ", going by offsets");
  else if (review->code == CODE_SAME && review->differs && review->changed_is_bound &&
           !match_same_build_id(&review->matching))
    strings_add(&summary->notes,
                "No offset speaks of other code, but fdata can hide a small edit.");
  if (review->uncompared[OLD] > 0 || review->uncompared[NEW] > 0)
    strings_add_format(&summary->notes,
                       "%s of the old weight and %s of the new could not be compared edge by edge.",
                       percent(review->uncompared[OLD]).text,
                       percent(review->uncompared[NEW]).text);
}

static void note_unpaired(struct summary *summary) {
  const struct function_group *unpaired = summary->words.review->unpaired;
  struct text note = {0};
  for (enum side side = OLD; side < SIDES; side++)
    if (unpaired[side].count > 0)
      text_add_format(&note, "%sOnly in %s: %s function%s%s.", note.length ? " " : "",
                      side == OLD ? "old" : "new", figure_count(unpaired[side].count).text,
                      plural(unpaired[side].count), word_weight(summary, &unpaired[side], side));
  if (note.length > 0)
    strings_add(&summary->notes, text_string(&note));
  text_free(&note);
}

static void note_symbol_hashes(struct summary *summary) {
  const struct review *review = summary->words.review;
  struct function_group group = {0};
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (!change->still_valid && is_renamed_by_compiler(&summary->words, change)) {
      group.count++;
      group.shares[NEW] += change->shares[NEW];
    }
  }
  if (group.count > 0)
    strings_add_format(
        &summary->notes,
        "A new symbol hash or suffix hides the old profile of %s function%s%s from BOLT.",
        figure_count(group.count).text, plural(group.count), word_weight(summary, &group, NEW));
}

static void note_limits(struct summary *summary) {
  const struct matching *matching = &summary->words.review->matching;
  const struct header *old = &matching->profiles[OLD]->header;
  const struct header *new = &matching->profiles[NEW]->header;
  if (old->format == FORMAT_EMPTY || new->format == FORMAT_EMPTY)
    return;
  struct error conflict;
  if (summary->words.review->mixes_kinds)
    strings_add(
        &summary->notes,
        "Shares of samples and of branches do not compare, so there is no overlap and no mover.");
  else if (binaries_both(summary->words.review->binaries) && !old->samples)
    return;
  else if (old->format != new->format)
    strings_add_format(
        &summary->notes, "One file is fdata and one YAML, so only functions are compared%s.",
        summary->words.review->settings->unified ? ", and -u has no pair to show" : "");
  else if (old->dfs_order != new->dfs_order)
    strings_add(&summary->notes, "The files differ in dfs-order, so hashes and edges are not "
                                 "comparable and were left out.");
  else if (old->format == FORMAT_YAML && !matching->hashes_comparable)
    strings_add(&summary->notes, "The files differ in hash-func or BOLT release, so hashes are not "
                                 "comparable and were left out.");
  else if (old->samples && old->bolted == new->bolted && !header_agrees(old, new, &conflict))
    strings_add(&summary->notes, "The samples are of different events.");
}

/* A report that finds a difference and lists nothing must say where to look. */
static void note_unlisted(struct summary *summary) {
  const struct review *review = summary->words.review;
  if (review->only_outside_records_differ)
    strings_add(&summary->notes,
                "Only memory accesses or arrivals from outside the binary differ.");
  for (enum topic topic = 0; topic < TOPICS; topic++)
    if (summary->lists[topic].total > 0)
      return;
  if (review->differs && summary->notes.count == 0 && !review->settings->unified)
    strings_add(&summary->notes, "No difference is large enough to list; -u shows each.");
}

void summary_make(struct summary *summary, const struct review *review) {
  *summary = (struct summary){wording_make(review)};
  lists_fill(summary->lists, &summary->words);
  summary->verdict = find_verdict(summary);
  summary->advice = word_advice(summary);
  summary->figures = word_figures(summary);
  note_code(summary);
  note_unpaired(summary);
  note_symbol_hashes(summary);
  note_limits(summary);
  note_unlisted(summary);
}

void summary_free(struct summary *summary) {
  for (enum topic topic = 0; topic < TOPICS; topic++)
    free(summary->lists[topic].rows.items);
  strings_free(&summary->notes);
  wording_free(&summary->words);
}
