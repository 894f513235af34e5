#include "diff/story.h"

#include <stdarg.h>

/* A longer name loses its parameters, and one that is still too long its middle. */
enum { ROOMY_NAME = 60, LONGEST_NAME = 100 };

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

static const char *keep_visible(struct story *story, const char *string) {
  struct text visible = {0};
  text_add_visible(&visible, string);
  const char *kept = arena_copy_string(&story->arena, text_string(&visible));
  text_free(&visible);
  return kept;
}

const char *story_name(struct story *story, enum side side, uint32_t function) {
  struct labels *labels = &story->labels[side];
  const char *full = labels_get(labels, function);
  if (strlen(full) <= ROOMY_NAME || labels->style == NAME_RAW)
    return full;
  struct text brief = {0};
  demangle_add(&brief, labels->profile->functions[function].name, NAME_SHORT);
  const char *name = keep_visible(story, text_string(&brief));
  /* A name that is not mangled stays whole, so that it can be searched for. */
  if (strcmp(text_string(&brief), labels->profile->functions[function].name) != 0) {
    brief.length = 0;
    label_add_within(&brief, name, LONGEST_NAME);
    name = arena_copy_string(&story->arena, text_string(&brief));
  }
  text_free(&brief);
  return name;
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
    const struct side_settings *settings = &review->settings->sides[side];
    story->labels[side] = (struct labels){review->matching.profiles[side],
                                          review->settings->no_demangle ? NAME_RAW : NAME_FULL};
    story->titles[side] = keep_visible(
        story, settings->pass ? story_format(story, "%s (%s)", settings->title, settings->pass)
                              : settings->title);
  }
  story_summarize(story);
  story_fill_lists(story);
}

void story_free(struct story *story) {
  for (enum story_topic topic = 0; topic < TOPICS; topic++)
    free(story->lists[topic].rows.items);
  strings_free(&story->facts);
  labels_free(&story->labels[OLD]);
  labels_free(&story->labels[NEW]);
  arena_free(&story->arena);
}
