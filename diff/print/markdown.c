#include "diff/print/print.h"
#include "diff/print/unified.h"
#include "io/output.h"
#include "report/escape.h"

/* GitHub takes 65,536 characters, and no character is less than a byte. The rest is room for the
 * closing notes. One function's diff gets only part, so that it does not crowd out the others. */
enum { MOST_BYTES = 65000, MOST_PATCH_BYTES = 12000 };

/* Takes back what was added since `mark` if the report has grown too long. */
static bool fits(struct text *out, size_t mark) {
  if (out->length <= MOST_BYTES)
    return true;
  out->length = mark;
  return false;
}

static void add_bullet(struct text *out, const char *sentence) {
  text_add_string(out, "- ");
  escape_markdown(out, sentence);
  text_add_char(out, '\n');
}

static bool add_summary(struct text *out, const struct summary *summary) {
  text_add_format(out, "### %s%s", summary->verdict, *summary->advice ? " " : "");
  escape_markdown(out, summary->advice);
  text_add_string(out, "\n\n");
  size_t mark = out->length;
  escape_markdown_code(out, summary->words.titles[OLD], false);
  text_add_string(out, " → ");
  escape_markdown_code(out, summary->words.titles[NEW], false);
  text_add_string(out, "\n\n");
  if (*summary->figures)
    add_bullet(out, summary->figures);
  for (size_t i = 0; i < summary->notes.count; i++)
    add_bullet(out, summary->notes.items[i]);
  return fits(out, mark);
}

static void add_row(struct text *out, const struct row *row) {
  for (enum side side = OLD; side < SIDES; side++) {
    text_add_string(out, "| ");
    escape_markdown(out, row->figures[side].text);
    text_add_char(out, ' ');
  }
  text_add_string(out, "| ");
  escape_markdown_code(out, row->function.text, true);
  text_add_string(out, " | ");
  for (size_t i = 0; i < COUNT_OF(row->remark.words) && row->remark.words[i]; i++) {
    escape_markdown(out, row->remark.words[i]);
    if (i < remark_names(&row->remark))
      escape_markdown_code(out, row->remark.names[i].text, true);
  }
  text_add_string(out, " |\n");
}

static bool add_list(struct text *out, struct summary *summary, const struct list *list) {
  for (size_t i = 0; i < list->rows.count; i++) {
    size_t mark = out->length;
    if (i == 0)
      text_add_format(out, "\n| Old | New | %s | |\n|--:|--:|---|---|\n",
                      list_heading(&summary->words, list));
    struct row row = list->rows.items[i];
    word_shorten(&summary->words, row.remark.names, remark_names(&row.remark), WRAPPED_NAME_WIDTH);
    add_row(out, &row);
    if (!fits(out, mark))
      return false;
  }
  return true;
}

static void add_patch(struct text *out, const char *name, struct text *patch) {
  bool cut = patch->length > MOST_PATCH_BYTES;
  if (cut) {
    const char *end = memrchr(patch->bytes, '\n', MOST_PATCH_BYTES);
    patch->length = end ? (size_t)(end + 1 - patch->bytes) : 0;
  }
  const char *content = text_string(patch);
  text_add_char(out, '\n');
  escape_markdown_code(out, name, false);
  text_add_string(out, cut ? " (only the start of its diff)\n\n" : "\n\n");
  escape_markdown_fence(out, content);
  text_add_format(out, "diff\n%s", content);
  escape_markdown_fence(out, content);
  text_add_char(out, '\n');
}

static bool add_patches(struct text *out, struct summary *summary) {
  struct text patch = {0};
  bool complete = true, opened = false;
  for (size_t i = 0; i < summary->words.review->changes.count && complete; i++) {
    const struct change *change = &summary->words.review->changes.items[i];
    if (!unified_diff(&patch, &summary->words, change, false))
      continue;
    if (!opened)
      text_add_string(out, "\n<details><summary>Function diffs, hottest first</summary>\n");
    opened = true;
    size_t mark = out->length;
    struct short_name name = word_name(&summary->words, change);
    word_shorten(&summary->words, &name, 1, WRAPPED_NAME_WIDTH);
    add_patch(out, name.text, &patch);
    complete = fits(out, mark);
  }
  if (opened)
    text_add_string(out, "\n</details>\n");
  text_free(&patch);
  return complete;
}

void print_markdown(FILE *stream, struct summary *summary) {
  struct text out = {0};
  lists_shorten(summary->lists, &summary->words, WRAPPED_NAME_WIDTH);
  bool complete = add_summary(&out, summary);
  for (enum topic topic = 0; topic < TOPICS && complete; topic++)
    complete = add_list(&out, summary, &summary->lists[topic]);
  if (!complete || !add_patches(&out, summary))
    text_add_string(&out,
                    "\nThe rest was left out to fit a comment; the text format has it all.\n");
  output_drain_all(stream, &out);
}
