#include "diff/colour.h"
#include "diff/patch.h"
#include "diff/write.h"
#include "io/output.h"

/* What a row has left after its two figures and the gaps between its columns. */
enum { ROOM = REPORT_WIDTH - 17 };

static enum colour trend_colour(enum trend trend) {
  if (trend == TREND_HOT || trend == TREND_GREW)
    return RED;
  return trend == TREND_COLD || trend == TREND_SHRANK ? BLUE : PLAIN;
}

static void add_coloured(struct text *out, const char *string, enum colour colour) {
  colour_begin(out, colour);
  text_add_string(out, string);
  colour_end(out, colour);
}

/* A row's remark: the room that its words leave, and how many names it has. */
struct remark_size {
  size_t room, names;
};

static struct remark_size measure_remark(const struct story_row *row) {
  struct remark_size size = {ROOM};
  for (size_t part = 0; row->remark[part]; part++) {
    if (part % 2)
      size.names++;
    else
      size.room -= MIN(strlen(row->remark[part]), size.room);
  }
  return size;
}

/* The width of a list's functions, which share the room evenly with the names in the remarks. */
static size_t column_width(struct story *story, const struct story_list *list) {
  size_t limit = ROOM, widest = 0;
  for (size_t i = 0; i < list->rows.count; i++) {
    struct remark_size remark = measure_remark(&list->rows.items[i]);
    limit = MIN(limit, remark.room / (1 + remark.names));
  }
  for (size_t i = 0; i < list->rows.count; i++) {
    size_t width = label_width(story_fit(story, &list->rows.items[i], limit, limit).function);
    widest = MAX(widest, width);
  }
  return MIN(widest, limit);
}

static void add_row(struct text *out, struct story *story, const struct story_row *whole,
                    size_t column, bool colour) {
  struct remark_size remark = measure_remark(whole);
  struct story_row row =
      story_fit(story, whole, column, (remark.room - column) / MAX(remark.names, 1));
  text_add_format(out, "%6s %6s  %s", row.figures[OLD].text, row.figures[NEW].text, row.function);
  size_t width = label_width(row.function);
  if (row.remark[0] && *row.remark[0])
    text_add_format(out, "%*s  ", (int)(column - MIN(column, width)), "");
  for (const char *const *part = row.remark; *part; part++)
    add_coloured(out, *part, colour ? trend_colour(row.trend) : PLAIN);
  text_add_char(out, '\n');
}

static void add_list(struct text *out, struct story *story, const struct story_list *list,
                     bool colour) {
  text_add_format(out, "\n%6s %6s  ", "old", "new");
  add_coloured(out, story_heading(story, list), colour ? BOLD : PLAIN);
  text_add_char(out, '\n');
  size_t column = column_width(story, list);
  for (size_t i = 0; i < list->rows.count; i++)
    add_row(out, story, &list->rows.items[i], column, colour);
}

void write_text(FILE *stream, struct story *story, bool colour) {
  struct text out = {0}, patch = {0};
  text_add_format(&out, "%s -> %s\n", story->titles[OLD], story->titles[NEW]);
  add_coloured(&out, story->verdict, colour ? BOLD : PLAIN);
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
