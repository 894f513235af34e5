#include "diff/print/graphviz.h"
#include "diff/print/page.h"
#include "match/block_match.h"
#include "report/escape.h"
#include "report/flow_graph.h"

/* Layout takes more than linear time, and a larger graph cannot be read at half a page's width. */
enum { DEFAULT_FUNCTIONS = 8, MOST_NODES = 24 };
/* A function of the same code is drawn if it is this hot, and its edges overlap less than this. */
static const double HOT_SHARE = 0.001, ALIKE_EDGES = 0.99;

static bool is_worth_drawing(const struct review *review, const struct change *change) {
  if (review->settings->filter.pattern)
    return change->selected;
  if (change->code == CODE_CHANGED)
    return true;
  return change_larger_share(change) >= HOT_SHARE &&
         (change->match == MATCH_NONE || change->edge_overlap < ALIKE_EDGES);
}

static change_list pick_changes(const struct review *review) {
  unsigned top = review->settings->top == TOP_DEFAULT ? DEFAULT_FUNCTIONS : review->settings->top;
  change_list picked = {0};
  for (size_t i = 0; i < review->changes.count && (top == 0 || picked.count < top); i++)
    if (is_worth_drawing(review, &review->changes.items[i]))
      *ARRAY_PUSH(picked) = &review->changes.items[i];
  return picked;
}

/* Adds a graph for each side that has the function, and returns how many. */
static size_t add_sources(struct text *source, struct wording *words, const struct change *change) {
  const struct review *review = words->review;
  struct block_matching blocks = {0};
  if (change->code == CODE_CHANGED)
    blocks = match_blocks(&review->matching, change_function(review, change, OLD),
                          change_function(review, change, NEW));
  size_t count = 0;
  for (enum side side = OLD; side < SIDES; side++) {
    const struct function *function = change_function(review, change, side);
    if (!function)
      continue;
    bool *unpaired = allocate(function->block_count, sizeof *unpaired);
    for (uint32_t b = 0; b < function->block_count && blocks.partners[side]; b++)
      unpaired[b] = blocks.partners[side][b] == NO_BLOCK;
    flow_graph_add(source, &words->labels[side], change->functions[side],
                   &(struct flow_style){MOST_NODES, unpaired});
    free(unpaired);
    count++;
  }
  block_matching_free(&blocks);
  return count;
}

/* Takes its drawings from `*next` on. */
static void add_pair(struct text *out, struct wording *words, const struct change *change,
                     char *const **next) {
  text_add_string(out, "<h3><code>");
  escape_html(out, word_label(words, change));
  text_add_string(out, "</code> ");
  escape_html(out, word_remark(words, change));
  text_add_string(out, "</h3>\n<div class=\"pair\">\n");
  for (enum side side = OLD; side < SIDES; side++) {
    bool present = change->functions[side] != NO_FUNCTION;
    text_add_format(out, "<figure><figcaption>%s: ", side == OLD ? "Old" : "New");
    if (change->shares[side] > 0)
      escape_html(out,
                  word_format(words, "%s of the weight", figure_share(change->shares[side]).text));
    else
      text_add_string(out, present ? "no weight" : "not in the profile");
    text_add_format(out, "</figcaption>\n%s</figure>\n", present ? *(*next)++ : "");
  }
  text_add_string(out, "</div>\n");
}

static void add_drawings(struct text *out, struct wording *words, const change_list *picked,
                         string_list *warnings) {
  struct text source = {0};
  size_t count = 0;
  for (size_t i = 0; i < picked->count; i++)
    count += add_sources(&source, words, picked->items[i]);
  string_list drawings = {0};
  struct error err;
  text_add_string(out, "<h2>Control flow</h2>\n<p class=\"quiet\">");
  if (graphviz_draw(&source, count, &drawings, &err)) {
    text_add_string(out, "Hotter edges are thicker and redder. An outlined block has no "
                         "counterpart in the other profile.</p>\n");
    char *const *next = drawings.items;
    for (size_t i = 0; i < picked->count; i++)
      add_pair(out, words, picked->items[i], &next);
  } else {
    strings_add_format(warnings, "warning: the page has no graphs: %s", err.message);
    text_add_string(out, "No graphs: ");
    escape_html(out, err.message);
    text_add_string(out, "</p>\n");
  }
  strings_free(&drawings);
  text_free(&source);
}

void page_add_graphs(struct text *out, struct wording *words, string_list *warnings) {
  change_list picked = pick_changes(words->review);
  if (picked.count > 0)
    add_drawings(out, words, &picked, warnings);
  free(picked.items);
}
