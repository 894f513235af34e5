#include "diff/print/lists.h"

#include <inttypes.h>

enum { DEFAULT_MOVERS = 10, DEFAULT_ROWS = 3 };
/* A shorter old name is shown whole. */
enum { SHORT_NAME_WIDTH = 32 };
/* A colder function that the old run missed is not worth a row of a short list. */
static const double LEAST_MISSED = 0.001;

struct filler {
  struct list *lists;
  struct wording *words;
  const struct review *review;
  unsigned top;
};

/* A new row for the caller to finish, or NULL if the list is full. Either way it is counted. */
static struct row *offer_row(struct filler *f, enum topic topic, const struct change *change) {
  struct list *list = &f->lists[topic];
  unsigned top = f->top;
  if (top == TOP_DEFAULT)
    top = topic == TOPIC_MOVED || f->review->mixes_kinds ? DEFAULT_MOVERS : DEFAULT_ROWS;
  if (list->total++ >= top && top > 0)
    return NULL;
  struct row *row = ARRAY_PUSH(list->rows);
  *row = (struct row){change,
                      {figure_share(change->shares[OLD]), figure_share(change->shares[NEW])},
                      word_name(f->words, change)};
  return row;
}

static void list_movers(struct filler *f) {
  change_list movers = review_by_movement(f->review);
  for (size_t i = 0; i < movers.count; i++) {
    const struct change *change = movers.items[i];
    /* Whoever names functions wants to see them, moved or not. */
    if (!change_moved(change) && !f->review->settings->filter.pattern)
      continue;
    struct row *row = offer_row(f, TOPIC_MOVED, change);
    if (row) {
      row->remark.words[0] = word_remark(f->words, change);
      row->trend = change->trend;
    }
  }
  free(movers.items);
}

static void list_missed(struct filler *f) {
  change_list missed = review_missed(f->review);
  for (size_t i = 0; i < missed.count && f->review->totals[OLD] > 0; i++) {
    const struct change *change = missed.items[i];
    if (f->top > 0 && change->shares[NEW] < LEAST_MISSED)
      break;
    struct row *row = offer_row(f, TOPIC_MISSED, change);
    if (row)
      row->remark.words[0] = change->match == MATCH_NONE ? "not in the old profile" : "hardly ran";
  }
  free(missed.items);
}

static uint32_t count_blocks(const struct review *review, const struct change *change,
                             enum side side) {
  const struct cfg *cfg = binaries_cfg(review->binaries, side, change->functions[side]);
  return cfg ? cfg->block_count : change_function(review, change, side)->nblocks;
}

static void list_changed(struct filler *f, const struct change *change) {
  struct row *row = offer_row(f, TOPIC_CHANGED, change);
  if (!row)
    return;
  const char *source = word_source(f->words, change->functions[NEW], 0);
  uint32_t old = count_blocks(f->review, change, OLD), new = count_blocks(f->review, change, NEW);
  row->remark.words[0] = source;
  if (MIN(old, new) > 0 && old != new)
    row->remark.words[0] =
        word_format(f->words, "%s%s%" PRIu32 " block%s, now %" PRIu32, source ? source : "",
                    source ? ": " : "", old, plural(old), new);
}

bool is_renamed_by_compiler(struct wording *words, const struct change *change) {
  if (!change->renamed || change->match == MATCH_COMMON_NAME)
    return change->renamed;
  /* Rust's newer scheme has its hashes inside the name, and they are not printed. */
  const char *old = change_function(words->review, change, OLD)->name;
  return strncmp(old, "_R", 2) == 0 &&
         strcmp(labels_get(&words->labels[OLD], change->functions[OLD]),
                labels_get(&words->labels[NEW], change->functions[NEW])) == 0;
}

static struct short_name keep_part(struct filler *f, struct text *part) {
  const char *kept = word_format(f->words, "%s", text_string(part));
  text_free(part);
  return (struct short_name){kept, kept, kept};
}

/* Of long names that are mostly alike, shows only the parts that differ. */
static void list_renamed(struct filler *f, const struct change *change) {
  struct row *row = offer_row(f, TOPIC_RENAMED, change);
  if (!row)
    return;
  const char *reason = change->match == MATCH_HASH ? " (same hash)" : " (similar)";
  struct short_name was = labels_short_name(&f->words->labels[OLD], change->functions[OLD]);
  struct short_name now = row->function;
  /* Such as two variants of a constructor. */
  bool same_label = strcmp(was.label, now.label) == 0;
  row->remark = (struct remark){{"was ", reason}, {was}};
  if (f->review->settings->no_demangle || (!same_label && strlen(was.label) <= SHORT_NAME_WIDTH))
    return;
  struct text parts[SIDES] = {0};
  labels_add_difference(&parts[OLD], &parts[NEW], was.label, now.label);
  struct short_name old = keep_part(f, &parts[OLD]), new = keep_part(f, &parts[NEW]);
  if (same_label)
    row->remark = (struct remark){{word_format(f->words, "was another variant%s", reason)}};
  else if (!*old.label || !*new.label)
    row->remark =
        (struct remark){{*new.label ? "gained " : "lost ", reason}, {*new.label ? new : old}};
  else if (strcmp(old.label, was.label) != 0)
    row->remark = (struct remark){{"", " became ", reason}, {old, new}};
}

/* `place` is the profile's; `offset` is in the binary, if the flip has offsets. */
static const char *word_place(struct filler *f, const struct branch_flip *flip, uint64_t place,
                              uint64_t offset, bool by_source) {
  const char *source =
      flip->offsets.known && by_source ? word_source(f->words, flip->function, offset) : NULL;
  bool blocks = profile_has_blocks(f->review->matching.profiles[NEW]);
  return source ? source : word_format(f->words, blocks ? "block %" PRIu64 : "+0x%" PRIx64, place);
}

static const char *word_targets(struct filler *f, const struct branch_flip *flip, bool by_source) {
  const char *targets[SIDES];
  for (enum side side = OLD; side < SIDES; side++)
    targets[side] =
        word_place(f, flip, flip->main_edges[side].target, flip->offsets.targets[side], by_source);
  /* Both ways may start on one line. */
  if (by_source && strcmp(targets[OLD], targets[NEW]) == 0)
    return word_targets(f, flip, false);
  return word_format(f->words, "%s, not %s", targets[NEW], targets[OLD]);
}

static void list_flip(struct filler *f, const struct branch_flip *flip,
                      const struct change *change) {
  const struct edge *old = &flip->main_edges[OLD], *new = &flip->main_edges[NEW];
  struct row *row = offer_row(f, new->kind == EDGE_CALL ? TOPIC_CALLS : TOPIC_BRANCHES, change);
  if (!row)
    return;
  row->figures[OLD] = figure_share(branch_flip_odds(flip, OLD));
  row->figures[NEW] = figure_share(branch_flip_odds(flip, NEW));
  const char *site = word_place(f, flip, new->source, flip->offsets.site, true);
  if (new->kind != EDGE_CALL) {
    row->remark.words[0] =
        word_format(f->words, "%s now goes to %s", site, word_targets(f, flip, true));
    return;
  }
  struct labels *labels = f->words->labels;
  row->remark =
      (struct remark){{word_format(f->words, "%s now calls ", site), ", not "},
                      {labels_short_name(&labels[new->callee.side], new->callee.function),
                       labels_short_name(&labels[old->callee.side], old->callee.function)}};
}

void lists_fill(struct list lists[TOPICS], struct wording *words) {
  static const char *const titles[TOPICS] = {
      "Moved most", "Hottest that the old run missed", "Hottest changed code",
      "Renamed",    "Hot branches that flipped",       "Indirect calls with a new main target"};
  const struct review *review = words->review;
  const struct settings *settings = review->settings;
  struct filler f = {lists, words, review, settings->format == REPORT_HTML ? 0 : settings->top};
  for (enum topic topic = 0; topic < TOPICS; topic++)
    lists[topic].title = titles[topic];
  list_movers(&f);
  list_missed(&f);
  /* For each new function, the position of its change. */
  size_t *changes = allocate(review->matching.profiles[NEW]->function_count, sizeof *changes);
  for (size_t i = 0; i < review->changes.count; i++) {
    const struct change *change = &review->changes.items[i];
    if (change->functions[NEW] != NO_FUNCTION)
      changes[change->functions[NEW]] = i;
    if (change->selected && change->code == CODE_CHANGED)
      list_changed(&f, change);
    if (change->selected && change->renamed && !is_renamed_by_compiler(words, change))
      list_renamed(&f, change);
  }
  for (size_t i = 0; i < review->flips.count; i++) {
    const struct branch_flip *flip = &review->flips.items[i];
    list_flip(&f, flip, &review->changes.items[changes[flip->function]]);
  }
  free(changes);
}

const char *list_heading(struct wording *words, const struct list *list) {
  if (list->rows.count == list->total)
    return list->title;
  return word_format(words, "%s (%zu of %s)", list->title, list->rows.count,
                     figure_count(list->total).text);
}

void lists_shorten(struct list lists[TOPICS], struct wording *words, size_t width) {
  ARRAY(struct short_name) names = {0};
  for (enum topic topic = 0; topic < TOPICS; topic++)
    for (size_t i = 0; i < lists[topic].rows.count; i++)
      *ARRAY_PUSH(names) = lists[topic].rows.items[i].function;
  word_shorten(words, names.items, names.count, width);
  for (size_t topic = 0, next = 0; topic < TOPICS; topic++)
    for (size_t i = 0; i < lists[topic].rows.count && next < names.count; i++)
      lists[topic].rows.items[i].function = names.items[next++];
  free(names.items);
}

size_t remark_names(const struct remark *remark) {
  return remark->names[1].label ? 2 : remark->names[0].label != NULL;
}

void remark_add(struct text *out, struct wording *words, struct remark remark, size_t width) {
  word_shorten(words, remark.names, remark_names(&remark), width);
  for (size_t i = 0; i < COUNT_OF(remark.words) && remark.words[i]; i++) {
    text_add_string(out, remark.words[i]);
    if (i < remark_names(&remark))
      text_add_string(out, remark.names[i].text);
  }
}
