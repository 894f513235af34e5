#include "diff/print/page.h"
#include "diff/print/print.h"
#include "diff/print/unified.h"
#include "io/output.h"
#include "report/escape.h"

/* The sortable table has all that moved, and at least this many rows. */
enum { TABLE_ROWS = 200 };

static void add_element(struct text *out, const char *open, const char *content,
                        const char *close) {
  text_add_string(out, open);
  escape_html(out, content);
  text_add_string(out, close);
}

static void add_summary(struct text *out, const struct summary *summary) {
  text_add_string(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width\">\n");
  add_element(out, "<title>", summary->words.titles[OLD], " → ");
  add_element(out, "", summary->words.titles[NEW], "</title>\n");
  text_add_format(out, "<style>\n%s</style>\n</head>\n<body>\n", PAGE_STYLE);
  add_element(out, "<p class=\"quiet\"><code>", summary->words.titles[OLD], "</code> → ");
  add_element(out, "<code>", summary->words.titles[NEW], "</code></p>\n");
  add_element(out, "<h1>", summary->verdict, "</h1>\n");
  add_element(out, "<p><strong>", summary->overlap, "</strong></p>\n");
  for (size_t i = 0; i < summary->notes.count; i++)
    add_element(out, "<p>", summary->notes.items[i], "</p>\n");
}

static void add_mover(struct text *out, struct summary *summary, const struct change *change) {
  text_add_string(out, "<tr>");
  for (enum side side = OLD; side < SIDES; side++) {
    text_add_format(out, "<td class=\"number\" data-value=\"%.6g\">", change->shares[side]);
    add_element(out, "", figure_share(change->shares[side]).text, "</td>");
  }
  double move = change->shares[NEW] - change->shares[OLD];
  text_add_format(out, "<td class=\"number%s\" data-value=\"%.6g\">%+.2f</td>",
                  change->trend == TREND_STEADY ? ""
                  : move > 0                    ? " up"
                                                : " down",
                  move, 100 * move);
  add_element(out, "<td><code title=\"", word_label(&summary->words, change), "\">");
  add_element(out, "", word_name(&summary->words, change), "</code></td>");
  add_element(out, "<td>", word_remark(&summary->words, change), "</td></tr>\n");
}

static void add_movers(struct text *out, struct summary *summary) {
  const struct review *review = summary->words.review;
  change_list movers = review_by_movement(review);
  text_add_string(out, "<h2>Moved most</h2>\n<div class=\"scroll\"><table id=\"movers\">\n"
                       "<thead><tr><th class=\"number\"><button>Old</button></th>"
                       "<th class=\"number\"><button>New</button></th>"
                       "<th class=\"number\"><button>Change</button></th>"
                       "<th><button>Function</button></th><th><button>What happened</button></th>"
                       "</tr></thead>\n<tbody>\n");
  for (size_t i = 0; i < movers.count; i++)
    if (i < TABLE_ROWS || movers.items[i]->trend != TREND_STEADY)
      add_mover(out, summary, movers.items[i]);
  text_add_string(out, "</tbody></table></div>\n");
  free(movers.items);
}

static void add_list(struct text *out, struct summary *summary, const struct list *list) {
  add_element(out, "<h2>", list->heading, "</h2>\n");
  text_add_string(out, "<table>\n<tr><th class=\"number\">Old</th><th class=\"number\">New</th>"
                       "<th>Function</th><th>What happened</th></tr>\n");
  for (size_t i = 0; i < list->rows.count; i++) {
    struct row row =
        row_fit(&summary->words, &list->rows.items[i], PAGE_NAME_WIDTH, PAGE_NAME_WIDTH);
    add_element(out, "<tr><td class=\"number\">", row.figures[OLD].text, "</td>");
    add_element(out, "<td class=\"number\">", row.figures[NEW].text, "</td>");
    add_element(out, "<td><code>", row.function, "</code></td><td>");
    for (size_t part = 0; row.remark[part]; part++)
      add_element(out, part % 2 ? "<code>" : "", row.remark[part], part % 2 ? "</code>" : "");
    text_add_string(out, "</td></tr>\n");
  }
  text_add_string(out, "</table>\n");
}

/* Cuts `lines` up. */
static void add_patch_lines(struct text *out, char *lines) {
  for (char *line; *(line = strsep(&lines, "\n")) && lines;) {
    if (*line == '+')
      add_element(out, "<ins>", line, "</ins>\n");
    else if (*line == '-')
      add_element(out, "<del>", line, "</del>\n");
    else
      add_element(out, "", line, "\n");
  }
}

static void add_patches(FILE *stream, struct text *out, struct summary *summary) {
  struct text patch = {0};
  const char *heading = "<h2>Function diffs, hottest first</h2>\n";
  for (size_t i = 0; i < summary->words.review->changes.count && !ferror(stream); i++) {
    const struct change *change = &summary->words.review->changes.items[i];
    if (!unified_diff(&patch, &summary->words, change, false))
      continue;
    text_add_string(out, heading);
    heading = "";
    add_element(out, "<details><summary><code>", word_name(&summary->words, change),
                "</code></summary><pre>");
    text_add_char(&patch, '\0');
    add_patch_lines(out, patch.bytes);
    text_add_string(out, "</pre></details>\n");
    output_drain(stream, out);
  }
  text_free(&patch);
}

void print_html(FILE *stream, struct summary *summary, string_list *warnings) {
  struct text out = {0};
  add_summary(&out, summary);
  add_movers(&out, summary);
  for (enum topic topic = TOPIC_RENAMED; topic < TOPICS; topic++)
    if (summary->lists[topic].rows.count > 0)
      add_list(&out, summary, &summary->lists[topic]);
  page_add_graphs(&out, &summary->words, warnings);
  add_patches(stream, &out, summary);
  text_add_format(&out, "<script>\n%s</script>\n</body>\n</html>\n", PAGE_SCRIPT);
  output_drain_all(stream, &out);
}
