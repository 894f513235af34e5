#include "diff/unified.h"

#include "diff/colour.h"
#include "diff/unified_align.h"
#include "diff/unified_labels.h"
#include "model/listing.h"
#include "report/function_text.h"

enum { CONTEXT = 3 };

typedef ARRAY(struct gap) gap_list;

struct printer {
  struct text *out;
  bool colour;
  line_list old, new;
};

static void begin_line(struct printer *p, enum colour colour) {
  colour_begin(p->out, p->colour ? colour : PLAIN);
}

static void end_line(struct printer *p, enum colour colour) {
  colour_end(p->out, p->colour ? colour : PLAIN);
  text_add_char(p->out, '\n');
}

static void add_file_line(struct printer *p, const char *mark, const char *folder,
                          struct unified_side side) {
  begin_line(p, BOLD);
  if (side.function == NO_FUNCTION)
    text_add_format(p->out, "%s /dev/null", mark);
  else
    text_add_format(p->out, "%s %s/%s", mark, folder, labels_get(side.labels, side.function));
  end_line(p, BOLD);
}

static void add_lines(struct printer *p, char mark, uint32_t start, uint32_t end) {
  enum colour colour = mark == '-' ? RED : mark == '+' ? GREEN : PLAIN;
  const struct line *lines = mark == '+' ? p->new.items : p->old.items;
  for (uint32_t i = start; i < end; i++) {
    begin_line(p, colour);
    text_add_char(p->out, mark);
    text_add(p->out, lines[i].text, lines[i].length);
    end_line(p, colour);
  }
}

static void add_hunk(struct printer *p, const struct gap *first, const struct gap *last) {
  uint32_t before = MIN(first->old, CONTEXT);
  uint32_t after = (uint32_t)MIN(p->old.count - last->old_end, CONTEXT);
  uint32_t old = first->old - before, old_count = last->old_end + after - old;
  uint32_t new = first->new - before, new_count = last->new_end + after - new;
  begin_line(p, CYAN);
  text_add_format(p->out, "@@ -%u,%u +%u,%u @@", old + (old_count > 0), old_count,
                  new + (new_count > 0), new_count);
  end_line(p, CYAN);
  for (const struct gap *change = first; change <= last; old = change++->old_end) {
    add_lines(p, ' ', old, change->old);
    add_lines(p, '-', change->old, change->old_end);
    add_lines(p, '+', change->new, change->new_end);
  }
  add_lines(p, ' ', old, old + after);
}

static gap_list find_changes(const line_list *old, const line_list *new) {
  uint32_t *partners = lines_align(old, new);
  gap_list changes = {0};
  struct gap change = {0};
  for (uint32_t i = 0; i <= old->count; i++) {
    change.old_end = i;
    change.new_end = i < old->count ? partners[i] : (uint32_t) new->count;
    if (change.new_end == NO_PARTNER)
      continue;
    if (change.old < change.old_end || change.new < change.new_end)
      *ARRAY_PUSH(changes) = change;
    change = (struct gap){.old = i + 1, .new = change.new_end + 1};
  }
  free(partners);
  return changes;
}

static void add_hunks(struct printer *p) {
  gap_list changes = find_changes(&p->old, &p->new);
  for (size_t first = 0, last = 0; last < changes.count; last++) {
    if (last + 1 < changes.count &&
        changes.items[last + 1].old - changes.items[last].old_end <= 2 * CONTEXT)
      continue;
    add_hunk(p, &changes.items[first], &changes.items[last]);
    first = last + 1;
  }
  free(changes.items);
}

static struct text text_of(struct unified_side side) {
  struct text text = {0};
  if (side.function != NO_FUNCTION)
    function_text_add(&text, side.labels, side.function);
  text_string(&text);
  return text;
}

/* The side's function if it has a listing, otherwise NULL. */
static const struct function *dumped(struct unified_side side) {
  if (side.function == NO_FUNCTION)
    return NULL;
  const struct function *function = &side.labels->profile->functions[side.function];
  return function->listing ? function : NULL;
}

bool unified_add(struct text *out, struct unified_side old, struct unified_side new, bool colour) {
  struct text old_text = text_of(old), new_text = text_of(new);
  if (dumped(old) && dumped(new) && !listing_same_code(dumped(old), dumped(new)))
    relabel_like(&new_text, &old_text);
  bool differ = strcmp(text_string(&old_text), text_string(&new_text)) != 0;
  if (differ) {
    struct printer p = {out, colour, lines_of(&old_text), lines_of(&new_text)};
    add_file_line(&p, "---", "old", old);
    add_file_line(&p, "+++", "new", new);
    add_hunks(&p);
    free(p.old.items);
    free(p.new.items);
  }
  text_free(&old_text);
  text_free(&new_text);
  return differ;
}
