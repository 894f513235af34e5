#include "diff/print/lists.h"

#include <inttypes.h>

/* With these the whole report has at most 40 lines. */
enum { DEFAULT_MOVERS = 10, DEFAULT_ROWS = 3 };

struct row row_fit(struct wording *words, const struct row *row, size_t function_width,
                   size_t name_width) {
  struct row fitted = *row;
  const char *first = row->remark[1], *second = row->remark[3];
  fitted.function = word_fit(words, row->function, "", function_width);
  if (first)
    fitted.remark[1] = word_fit(words, first, second ? second : row->function, name_width);
  if (first && second)
    fitted.remark[3] = word_fit(words, second, first, name_width);
  return fitted;
}

/* A new row for the caller to fill, or NULL if the list is full. Either way it is counted. */
static struct row *offer_row(struct wording *words, struct list *list, unsigned default_rows) {
  unsigned top = words->review->settings->top;
  if (top == TOP_DEFAULT)
    top = default_rows;
  if (list->total++ >= top && top > 0)
    return NULL;
  ARRAY_EXTEND(list->rows, list->total);
  return &list->rows.items[list->total - 1];
}

static struct row *offer_change(struct wording *words, struct list *list, unsigned default_rows,
                                const struct change *change) {
  struct row *row = offer_row(words, list, default_rows);
  if (!row)
    return NULL;
  row->figures[OLD] = figure_share(change->shares[OLD]);
  row->figures[NEW] = figure_share(change->shares[NEW]);
  row->function = word_label(words, change);
  return row;
}

static void list_movers(struct wording *words, struct list *list) {
  change_list movers = review_by_movement(words->review);
  for (size_t i = 0; i < movers.count; i++) {
    const struct change *change = movers.items[i];
    /* Whoever names functions wants to see them, moved or not. */
    if (change->trend == TREND_STEADY && !words->review->settings->filter.pattern)
      continue;
    struct row *row = offer_change(words, list, DEFAULT_MOVERS, change);
    if (row) {
      row->remark[0] = word_remark(words, change);
      row->trend = change->trend;
    }
  }
  free(movers.items);
}

static void list_changed(struct wording *words, struct list *list, const struct change *change) {
  struct row *row = offer_change(words, list, DEFAULT_ROWS, change);
  uint32_t old = change_function(words->review, change, OLD)->nblocks;
  uint32_t new = change_function(words->review, change, NEW)->nblocks;
  if (row && old != new)
    row->remark[0] = word_format(words, "%" PRIu32 " block%s, now %" PRIu32, old, plural(old), new);
}

static void list_renamed(struct wording *words, struct list *list, const struct change *change) {
  static const char *const reasons[] = {[MATCH_COMMON_NAME] = " (another suffix)",
                                        [MATCH_HASH] = " (same hash)",
                                        [MATCH_SIMILAR] = " (similar)"};
  struct row *row = offer_change(words, list, DEFAULT_ROWS, change);
  if (!row)
    return;
  row->remark[0] = "was ";
  row->remark[1] = labels_get(&words->labels[OLD], change->functions[OLD]);
  row->remark[2] = reasons[change->match];
}

static const char *word_place(struct wording *words, uint64_t place) {
  bool blocks = profile_has_blocks(words->review->matching.profiles[NEW]);
  return word_format(words, blocks ? "block %" PRIu64 : "+0x%" PRIx64, place);
}

static void list_flip(struct wording *words, struct list lists[TOPICS],
                      const struct branch_flip *flip) {
  const struct edge *old = &flip->main_edges[OLD], *new = &flip->main_edges[NEW];
  struct row *row =
      offer_row(words, &lists[new->kind == EDGE_CALL ? TOPIC_CALLS : TOPIC_BRANCHES], DEFAULT_ROWS);
  if (!row)
    return;
  row->figures[OLD] = figure_share(branch_flip_odds(flip, OLD));
  row->figures[NEW] = figure_share(branch_flip_odds(flip, NEW));
  row->function = labels_get(&words->labels[NEW], flip->function);
  const char *site = word_place(words, new->source);
  if (new->kind != EDGE_CALL) {
    row->remark[0] = word_format(words, "%s now goes to %s, not %s", site,
                                 word_place(words, new->target), word_place(words, old->target));
    return;
  }
  row->remark[0] = word_format(words, "%s now calls ", site);
  row->remark[1] = labels_get(&words->labels[new->callee.side], new->callee.function);
  row->remark[2] = ", not ";
  row->remark[3] = labels_get(&words->labels[old->callee.side], old->callee.function);
}

void lists_fill(struct list lists[TOPICS], struct wording *words) {
  static const char *const titles[TOPICS] = {"Moved most", "Hottest changed code", "Renamed",
                                             "Hot branches that flipped",
                                             "Indirect calls with a new main target"};
  const struct review *review = words->review;
  list_movers(words, &lists[TOPIC_MOVED]);
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (change->selected && change->code == CODE_CHANGED)
      list_changed(words, &lists[TOPIC_CHANGED], change);
    if (change->selected && change->renamed)
      list_renamed(words, &lists[TOPIC_RENAMED], change);
  }
  for (size_t i = 0; i < review->flips.count; i++)
    list_flip(words, lists, &review->flips.items[i]);
  for (enum topic topic = 0; topic < TOPICS; topic++) {
    struct list *list = &lists[topic];
    list->heading = list->rows.count == list->total
                        ? titles[topic]
                        : word_format(words, "%s (%zu of %s)", titles[topic], list->rows.count,
                                      figure_count(list->total).text);
  }
}
