#include "diff/print/colour.h"
#include "diff/print/print.h"
#include "diff/print/unified.h"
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

static struct remark_size measure_remark(const struct row *row) {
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
static size_t column_width(struct summary *summary, const struct list *list) {
  size_t limit = ROOM, widest = 0;
  for (size_t i = 0; i < list->rows.count; i++) {
    struct remark_size remark = measure_remark(&list->rows.items[i]);
    limit = MIN(limit, remark.room / (1 + remark.names));
  }
  for (size_t i = 0; i < list->rows.count; i++) {
    size_t width =
        label_width(row_fit(&summary->words, &list->rows.items[i], limit, limit).function);
    widest = MAX(widest, width);
  }
  return MIN(widest, limit);
}

static void add_row(struct text *out, struct summary *summary, const struct row *whole,
                    size_t column, bool colour) {
  struct remark_size remark = measure_remark(whole);
  struct row row =
      row_fit(&summary->words, whole, column, (remark.room - column) / MAX(remark.names, 1));
  text_add_format(out, "%6s %6s  %s", row.figures[OLD].text, row.figures[NEW].text, row.function);
  size_t width = label_width(row.function);
  if (row.remark[0] && *row.remark[0])
    text_add_format(out, "%*s  ", (int)(column - MIN(column, width)), "");
  for (const char *const *part = row.remark; *part; part++)
    add_coloured(out, *part, colour ? trend_colour(row.trend) : PLAIN);
  text_add_char(out, '\n');
}

static void add_list(struct text *out, struct summary *summary, const struct list *list,
                     bool colour) {
  text_add_format(out, "\n%6s %6s  ", "old", "new");
  add_coloured(out, list->heading, colour ? BOLD : PLAIN);
  text_add_char(out, '\n');
  size_t column = column_width(summary, list);
  for (size_t i = 0; i < list->rows.count; i++)
    add_row(out, summary, &list->rows.items[i], column, colour);
}

void print_text(FILE *stream, struct summary *summary, bool colour) {
  struct text out = {0}, patch = {0};
  text_add_format(&out, "%s -> %s\n", summary->words.titles[OLD], summary->words.titles[NEW]);
  add_coloured(&out, summary->verdict, colour ? BOLD : PLAIN);
  text_add_format(&out, "%s%s\n", *summary->overlap ? " " : "", summary->overlap);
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
