#include "show/formats.h"

#include "report/figures.h"
#include "report/located.h"
#include "report/page.h"

static void add_summary(struct page *page, const struct view *view) {
  const struct profile *profile = view->profile;
  struct text verdict = {0};
  if (profile->weight == 0)
    text_add_format(&verdict, "The profile counts no %s.", view_unit(view));
  else
    text_add_format(&verdict, "%u%% of the weight is in %s function%s, and %u%% in %s.",
                    heat_percents[0], figure_count(view->holders[0]).text, plural(view->holders[0]),
                    heat_percents[1], figure_count(view->holders[1]).text);
  page_add_words(page, "h1", text_string(&verdict));
  text_free(&verdict);
  page_add_figure(page, figure_count(view->weighted_count).text, "functions with weight");
  page_add_figure(page, figure_count(profile->weight).text,
                  profile->header.samples ? "samples" : "branches and calls");
}

void print_html(FILE *stream, struct view *view) {
  struct page page = page_begin(view->file, false);
  add_summary(&page, view);
  struct short_name *names =
      view_names(view, view->labels.style == NAME_RAW ? SIZE_MAX : PAGE_LABEL_WIDTH);
  for (size_t i = 0; i < view->shown_count; i++) {
    double shares[SIDES] = {[NEW] = share_of(view->shown[i].count, view->total)};
    page_add_function(&page, names[i].text, shares, 0, "");
  }
  free(names);
  struct located_context context = {.labels = &view->labels};
  if (view->code)
    context = (struct located_context){&view->code->locator, view->code->lines, &view->labels,
                                       &view->code->source_text};
  bool has_room = true;
  for (size_t i = 0; i < view->shown_count && has_room; i++) {
    uint32_t index = view->shown[i].function;
    struct located_function located;
    const struct function *function = located_function(&located, &context, index);
    struct page_side sides[SIDES] = {
        [NEW] = {&view->labels, function ? function : &view->profile->functions[index]}};
    has_room = page_add_code(&page, sides, NULL, false);
    arena_free(&located.arena);
  }
  page_end(&page, stream);
}
