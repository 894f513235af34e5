/* The short lists: what moved, changed, was renamed, flipped or calls something else. */
#include "diff/story.h"

#include <inttypes.h>
#include <math.h>

/* With these the whole report has at most 40 lines. */
enum { DEFAULT_MOVERS = 10, DEFAULT_ROWS = 3 };

static const char *word_dilution(struct story *story, const struct change *change) {
  double growth = (double)change->weights[NEW] / (double)change->weights[OLD] - 1;
  if (fabs(growth) < 0.01)
    return "diluted: its count held steady";
  return story_format(story, "diluted: its count %s %.0f%%", growth < 0 ? "fell only" : "rose",
                      100 * fabs(growth));
}

static const char *word_trend(struct story *story, const struct change *change) {
  bool rose = change->weights[NEW] > change->weights[OLD];
  switch (change->trend) {
  case TREND_HOT:
    return "became hot";
  case TREND_COLD:
    return "went cold";
  case TREND_GREW:
    return change->match == MATCH_NONE ? "appeared" : rose ? "grew" : "its share grew";
  case TREND_SHRANK:
    return change->match == MATCH_NONE ? "vanished" : rose ? "its share shrank" : "shrank";
  case TREND_DILUTED:
    return word_dilution(story, change);
  default:
    return "";
  }
}

const char *story_remark(struct story *story, const struct change *change) {
  const char *trend = word_trend(story, change);
  if (change->code != CODE_CHANGED)
    return trend;
  return story_format(story, "%s%scode changed", trend, *trend ? ", " : "");
}

/* A new row for the caller to fill, or NULL if the list is full. Either way it is counted. */
static struct story_row *offer_row(struct story *story, enum story_topic topic) {
  struct story_list *list = &story->lists[topic];
  unsigned top = story->review->settings->top;
  if (top == TOP_DEFAULT)
    top = topic == TOPIC_MOVED ? DEFAULT_MOVERS : DEFAULT_ROWS;
  if (list->total++ >= top && top > 0)
    return NULL;
  ARRAY_EXTEND(list->rows, list->total);
  return &list->rows.items[list->total - 1];
}

static struct story_row *offer_change(struct story *story, enum story_topic topic,
                                      const struct change *change) {
  struct story_row *row = offer_row(story, topic);
  if (!row)
    return NULL;
  row->figures[OLD] = figure_share(change->shares[OLD]);
  row->figures[NEW] = figure_share(change->shares[NEW]);
  row->function = story_label(story, change);
  return row;
}

static void list_movers(struct story *story) {
  change_list movers = review_by_movement(story->review);
  for (size_t i = 0; i < movers.count; i++) {
    const struct change *change = movers.items[i];
    /* Whoever names functions wants to see them, moved or not. */
    if (change->trend == TREND_STEADY && !story->review->settings->filter.pattern)
      continue;
    struct story_row *row = offer_change(story, TOPIC_MOVED, change);
    if (row) {
      row->remark[0] = story_remark(story, change);
      row->trend = change->trend;
    }
  }
  free(movers.items);
}

static void list_changed(struct story *story, const struct change *change) {
  struct story_row *row = offer_change(story, TOPIC_CHANGED, change);
  uint32_t old = change_function(story->review, change, OLD)->nblocks;
  uint32_t new = change_function(story->review, change, NEW)->nblocks;
  if (row && old != new)
    row->remark[0] =
        story_format(story, "%" PRIu32 " block%s, now %" PRIu32, old, plural(old), new);
}

static void list_renamed(struct story *story, const struct change *change) {
  static const char *const reasons[] = {[MATCH_COMMON_NAME] = " (another suffix)",
                                        [MATCH_HASH] = " (same hash)",
                                        [MATCH_SIMILAR] = " (similar)"};
  struct story_row *row = offer_change(story, TOPIC_RENAMED, change);
  if (!row)
    return;
  row->remark[0] = "was ";
  row->remark[1] = labels_get(&story->labels[OLD], change->functions[OLD]);
  row->remark[2] = reasons[change->match];
}

static const char *word_place(struct story *story, uint64_t place) {
  bool blocks = profile_has_blocks(story->review->matching.profiles[NEW]);
  return story_format(story, blocks ? "block %" PRIu64 : "+0x%" PRIx64, place);
}

static void list_turn(struct story *story, const struct turn *turn) {
  const struct edge *old = &turn->favourites[OLD], *new = &turn->favourites[NEW];
  struct story_row *row = offer_row(story, new->kind == EDGE_CALL ? TOPIC_CALLS : TOPIC_BRANCHES);
  if (!row)
    return;
  row->figures[OLD] = figure_share(turn_odds(turn, OLD));
  row->figures[NEW] = figure_share(turn_odds(turn, NEW));
  row->function = labels_get(&story->labels[NEW], turn->function);
  const char *site = word_place(story, new->source);
  if (new->kind != EDGE_CALL) {
    row->remark[0] = story_format(story, "%s now goes to %s, not %s", site,
                                  word_place(story, new->target), word_place(story, old->target));
    return;
  }
  row->remark[0] = story_format(story, "%s now calls ", site);
  row->remark[1] = labels_get(&story->labels[new->callee.side], new->callee.function);
  row->remark[2] = ", not ";
  row->remark[3] = labels_get(&story->labels[old->callee.side], old->callee.function);
}

void story_fill_lists(struct story *story) {
  static const char *const titles[TOPICS] = {"Moved most", "Hottest changed code", "Renamed",
                                             "Hot branches that flipped",
                                             "Indirect calls with a new main target"};
  const struct review *review = story->review;
  for (enum story_topic topic = 0; topic < TOPICS; topic++)
    story->lists[topic].title = titles[topic];
  list_movers(story);
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (change->selected && change->code == CODE_CHANGED)
      list_changed(story, change);
    if (change->selected && change->renamed)
      list_renamed(story, change);
  }
  for (size_t i = 0; i < review->turns.count; i++)
    list_turn(story, &review->turns.items[i]);
}
