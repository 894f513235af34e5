#include "diff/print/pair.h"
#include "diff/print/print.h"
#include "report/page.h"

#include <math.h>

static void add_figure(struct page *page, struct wording *words, const char *bound, double share,
                       const char *caption) {
  if (!isnan(share))
    page_add_figure(page,
                    word_format(words, "%s%s", bound, share > 0 ? figure_share(share).text : "0%"),
                    caption);
}

static void add_summary(struct page *page, struct summary *summary) {
  struct wording *words = &summary->words;
  const struct review *review = words->review;
  page_add_words(page, "h1", word_format(words, "%s %s", summary->verdict, summary->advice));
  add_figure(page, words, review->still_valid_is_bound ? "≤ " : "", review->still_valid,
             "still valid");
  add_figure(page, words, "", review->coverage, "covered by the old run");
  add_figure(page, words, "", review->function_overlap, "overlap of functions");
  add_figure(page, words, review_edge_overlap_is_bound(review) ? "≥ " : "", review->edge_overlap,
             "overlap of edges");
  for (size_t i = 0; i < summary->notes.count; i++)
    page_add_words(page, "p", summary->notes.items[i]);
}

static unsigned flags_of(const struct change *change) {
  bool is_new = change->functions[NEW] != NO_FUNCTION;
  return (change->code == CODE_CHANGED ? PAGE_CHANGED : 0) |
         (is_new && !change->still_valid ? PAGE_STALE : 0) |
         (is_new && !change->covered ? PAGE_MISSED : 0) | (change_moved(change) ? PAGE_MOVED : 0);
}

static void add_functions(struct page *page, struct wording *words, const change_list *shown) {
  struct short_name *names = allocate(shown->count, sizeof *names);
  for (size_t i = 0; i < shown->count; i++)
    names[i] = word_name(words, shown->items[i]);
  word_shorten(words, names, shown->count, PAGE_LABEL_WIDTH);
  for (size_t i = 0; i < shown->count; i++)
    page_add_function(page, names[i].text, shown->items[i]->shares, flags_of(shown->items[i]),
                      word_remark(words, shown->items[i]));
  free(names);
}

/* `numbers` has the page's number for each change. */
static void add_lists(struct page *page, struct summary *summary, const size_t *numbers) {
  struct text remark = {0};
  for (const struct list *list = summary->lists; list < summary->lists + TOPICS; list++) {
    if (list->rows.count > 0)
      page_add_list(page, list->title);
    for (size_t i = 0; i < list->rows.count; i++) {
      const struct row *row = &list->rows.items[i];
      remark.length = 0;
      remark_add(&remark, &summary->words, row->remark, WRAPPED_NAME_WIDTH);
      page_add_row(page, numbers[row->change - summary->words.review->changes.items],
                   row->figures[OLD].text, row->figures[NEW].text, text_string(&remark));
    }
  }
  text_free(&remark);
}

static bool add_code(struct page *page, struct wording *words, const struct change *change,
                     struct source_text *texts) {
  struct shown_pair pair;
  shown_pair_make(&pair, words, change, texts);
  struct page_side sides[SIDES] = {{&words->labels[OLD], pair.functions[OLD]},
                                   {&words->labels[NEW], pair.functions[NEW]}};
  bool has_room = page_add_code(page, sides, pair.blocks.partners[NEW] ? &pair.blocks : NULL,
                                pair.comparable && change->code != CODE_CHANGED);
  shown_pair_free(&pair);
  return has_room;
}

void print_html(FILE *stream, struct summary *summary) {
  struct wording *words = &summary->words;
  const struct review *review = words->review;
  struct page page =
      page_begin(word_format(words, "%s → %s", words->titles[OLD], words->titles[NEW]), true);
  add_summary(&page, summary);
  change_list shown = {0};
  size_t *numbers = allocate(review->changes.count, sizeof *numbers);
  for (size_t i = 0; i < review->changes.count; i++) {
    numbers[i] = shown.count;
    if (review->changes.items[i].selected)
      *ARRAY_PUSH(shown) = &review->changes.items[i];
  }
  add_functions(&page, words, &shown);
  add_lists(&page, summary, numbers);
  struct source_text texts = {0};
  size_t most = review->settings->top == 0 ? SIZE_MAX : review->settings->top;
  for (size_t i = 0; i < MIN(shown.count, most) && add_code(&page, words, shown.items[i], &texts);
       i++)
    continue;
  page_end(&page, stream);
  source_text_free(&texts);
  free(numbers);
  free(shown.items);
}
