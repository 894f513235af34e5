#include "diff/story.h"

#include <stdarg.h>

const char *story_format(struct story *story, const char *format, ...) {
  char *made;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&made, format, arguments) < 0)
    out_of_memory();
  va_end(arguments);
  const char *kept = arena_copy_string(&story->arena, made);
  free(made);
  return kept;
}

/* Frees `text`. */
static const char *keep(struct story *story, struct text *text) {
  const char *kept = arena_copy_string(&story->arena, text_string(text));
  text_free(text);
  return kept;
}

static const char *word_title(struct story *story, const struct side_settings *side) {
  struct text title = {0};
  text_add_visible(&title, side->pass ? story_format(story, "%s (%s)", side->title, side->pass)
                                      : side->title);
  return keep(story, &title);
}

static const char *fit_name(struct story *story, const char *name, const char *rival,
                            size_t width) {
  if (story->review->settings->no_demangle)
    return name;
  struct text fitted = {0};
  label_add_unlike(&fitted, name, rival, width);
  return keep(story, &fitted);
}

const char *story_label(struct story *story, const struct change *change) {
  enum side side = change_side(change);
  return labels_get(&story->labels[side], change->functions[side]);
}

const char *story_name(struct story *story, const struct change *change) {
  return fit_name(story, story_label(story, change), "", PAGE_NAME_WIDTH);
}

struct story_row story_fit(struct story *story, const struct story_row *row, size_t function_width,
                           size_t name_width) {
  struct story_row fitted = *row;
  const char *first = row->remark[1], *second = row->remark[3];
  fitted.function = fit_name(story, row->function, "", function_width);
  if (first)
    fitted.remark[1] = fit_name(story, first, second ? second : row->function, name_width);
  if (first && second)
    fitted.remark[3] = fit_name(story, second, first, name_width);
  return fitted;
}

const char *story_heading(struct story *story, const struct story_list *list) {
  if (list->rows.count == list->total)
    return list->title;
  return story_format(story, "%s (%zu of %s)", list->title, list->rows.count,
                      figure_count(list->total).text);
}

void story_tell(struct story *story, const struct review *review) {
  *story = (struct story){review};
  for (enum side side = OLD; side < SIDES; side++) {
    story->labels[side] = (struct labels){review->matching.profiles[side],
                                          review->settings->no_demangle ? NAME_RAW : NAME_FULL};
    story->titles[side] = word_title(story, &review->settings->sides[side]);
  }
  story_fill_lists(story);
  story_summarize(story);
}

void story_free(struct story *story) {
  for (enum story_topic topic = 0; topic < TOPICS; topic++)
    free(story->lists[topic].rows.items);
  strings_free(&story->facts);
  labels_free(&story->labels[OLD]);
  labels_free(&story->labels[NEW]);
  arena_free(&story->arena);
}
