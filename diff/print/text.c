#include "diff/print/colour.h"
#include "diff/print/print.h"
#include "diff/print/unified.h"
#include "io/output.h"

/* What a row has left after its two figures and the gaps between its columns. */
enum { ROOM = REPORT_WIDTH - 17, LEAST_ROOM = 30, SCREEN_LINES = 40 };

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

/* The room that a remark's words leave in a row. */
static size_t room_beside(const struct remark *remark) {
  size_t room = ROOM;
  for (size_t i = 0; i < COUNT_OF(remark->words) && remark->words[i]; i++)
    room -= MIN(label_width(remark->words[i]), room - LEAST_ROOM);
  return room;
}

/* Shortens a list's functions, which share the room with the names in the remarks, and returns the
 * width of their column. */
static size_t fit_column(struct summary *summary, const struct list *list) {
  size_t limit = ROOM, widest = 0;
  for (size_t i = 0; i < list->rows.count; i++) {
    const struct remark *remark = &list->rows.items[i].remark;
    size_t room = room_beside(remark), names = remark_names(remark), wanted = 0;
    for (size_t n = 0; n < names; n++)
      wanted = MAX(wanted, label_width(remark->names[n].label));
    limit = MIN(limit, room - MIN(names * wanted, room * 4 / 7));
  }
  lists_shorten(summary->lists, &summary->words, limit);
  for (size_t i = 0; i < list->rows.count; i++)
    widest = MAX(widest, label_width(list->rows.items[i].function.text));
  return MIN(widest, limit);
}

static void add_row(struct text *out, struct summary *summary, const struct row *row, size_t column,
                    bool colour) {
  text_add_format(out, "%6s %6s  %s", row->figures[OLD].text, row->figures[NEW].text,
                  row->function.text);
  struct text remark = {0};
  remark_add(&remark, &summary->words, row->remark,
             (room_beside(&row->remark) - column) / MAX(remark_names(&row->remark), 1));
  if (remark.length > 0) {
    text_add_format(out, "%*s  ", (int)(column - MIN(column, label_width(row->function.text))), "");
    add_coloured(out, text_string(&remark), colour ? trend_colour(row->trend) : PLAIN);
  }
  text_add_char(out, '\n');
  text_free(&remark);
}

static void add_list(struct text *out, struct summary *summary, const struct list *list,
                     bool colour) {
  text_add_format(out, "\n%6s %6s  ", "old", "new");
  add_coloured(out, list_heading(&summary->words, list), colour ? BOLD : PLAIN);
  text_add_char(out, '\n');
  size_t column = fit_column(summary, list);
  for (size_t i = 0; i < list->rows.count; i++)
    add_row(out, summary, &list->rows.items[i], column, colour);
}

/* Takes rows from the longest lists until the report fits a screen. */
static void fit_screen(struct summary *summary, size_t lines) {
  for (enum topic topic = 0; topic < TOPICS; topic++)
    lines += summary->lists[topic].rows.count + (summary->lists[topic].rows.count > 0 ? 2 : 0);
  for (; lines > SCREEN_LINES; lines--) {
    struct list *longest = &summary->lists[0];
    for (enum topic topic = 0; topic < TOPICS; topic++)
      if (summary->lists[topic].rows.count > longest->rows.count)
        longest = &summary->lists[topic];
    longest->rows.count--;
  }
}

void print_text(FILE *stream, struct summary *summary, bool colour) {
  struct text out = {0}, patch = {0};
  text_add_format(&out, "%s -> %s\n", summary->words.titles[OLD], summary->words.titles[NEW]);
  add_coloured(&out, summary->verdict, colour ? BOLD : PLAIN);
  bool wraps = strlen(summary->verdict) + strlen(summary->advice) >= REPORT_WIDTH;
  if (*summary->advice) {
    text_add_char(&out, wraps ? '\n' : ' ');
    add_coloured(&out, summary->advice, colour ? BOLD : PLAIN);
  }
  if (*summary->figures)
    text_add_format(&out, "%c%s", *summary->advice ? '\n' : ' ', summary->figures);
  text_add_char(&out, '\n');
  if (summary->words.review->settings->top == TOP_DEFAULT)
    fit_screen(summary, 3 + wraps + summary->notes.count);
  for (size_t i = 0; i < summary->notes.count; i++)
    text_add_format(&out, "%s\n", summary->notes.items[i]);
  for (enum topic topic = 0; topic < TOPICS; topic++)
    if (summary->lists[topic].rows.count > 0)
      add_list(&out, summary, &summary->lists[topic], colour);
  const char *gap = "\n";
  for (size_t i = 0; i < summary->words.review->changes.count && !ferror(stream); i++) {
    if (!unified_diff(&patch, &summary->words, &summary->words.review->changes.items[i], colour))
      continue;
    text_add_string(&out, gap);
    text_add(&out, patch.bytes, patch.length);
    output_drain(stream, &out);
    gap = "";
  }
  text_free(&patch);
  output_drain_all(stream, &out);
}
