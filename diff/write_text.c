#include "diff/patch.h"
#include "diff/write.h"
#include "io/output.h"

/* Remarks line up after names of up to this width. */
enum { NAME_COLUMN = 48 };

static const char BOLD[] = "\033[1m", RED[] = "\033[31m", BLUE[] = "\033[34m", PLAIN[] = "\033[m";

static const char *trend_colour(enum trend trend) {
  if (trend == TREND_HOT || trend == TREND_GREW)
    return RED;
  return trend == TREND_COLD || trend == TREND_SHRANK ? BLUE : NULL;
}

static void add_coloured(struct text *out, const char *string, const char *colour) {
  text_add_format(out, "%s%s%s", colour ? colour : "", string, colour ? PLAIN : "");
}

static void add_row(struct text *out, const struct story_row *row, size_t width, bool colour) {
  text_add_format(out, "%6s %6s  %s", row->figures[OLD].text, row->figures[NEW].text,
                  row->function);
  if (row->remark[0] && *row->remark[0])
    text_add_format(out, "%*s  ", (int)(width - MIN(width, strlen(row->function))), "");
  for (const char *const *part = row->remark; *part; part++)
    add_coloured(out, *part, colour ? trend_colour(row->trend) : NULL);
  text_add_char(out, '\n');
}

static void add_list(struct text *out, struct story *story, const struct story_list *list,
                     bool colour) {
  size_t width = 0;
  for (size_t i = 0; i < list->rows.count; i++)
    width = MAX(width, MIN(strlen(list->rows.items[i].function), NAME_COLUMN));
  text_add_format(out, "\n%6s %6s  ", "old", "new");
  add_coloured(out, story_heading(story, list), colour ? BOLD : NULL);
  text_add_char(out, '\n');
  for (size_t i = 0; i < list->rows.count; i++)
    add_row(out, &list->rows.items[i], width, colour);
}

void write_text(FILE *stream, struct story *story, bool colour) {
  struct text out = {0}, patch = {0};
  text_add_format(&out, "%s -> %s\n", story->titles[OLD], story->titles[NEW]);
  add_coloured(&out, story->verdict, colour ? BOLD : NULL);
  text_add_format(&out, "%s%s\n", *story->overlap ? " " : "", story->overlap);
  for (size_t i = 0; i < story->facts.count; i++)
    text_add_format(&out, "%s\n", story->facts.items[i]);
  for (enum story_topic topic = 0; topic < TOPICS; topic++)
    if (story->lists[topic].rows.count > 0)
      add_list(&out, story, &story->lists[topic], colour);
  const char *gap = "\n";
  for (size_t i = 0; i < story->review->changes.count && !ferror(stream); i++) {
    if (!patch_make(&patch, story, &story->review->changes.items[i], colour))
      continue;
    text_add_string(&out, gap);
    text_add(&out, patch.bytes, patch.length);
    output_drain(stream, &out);
    gap = "";
  }
  text_free(&patch);
  output_drain_all(stream, &out);
}
