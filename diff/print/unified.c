#include "diff/print/unified.h"

#include "diff/print/align.h"
#include "diff/print/colour.h"
#include "diff/print/pair.h"
#include "model/listing.h"
#include "report/function_text.h"

enum { CONTEXT = 3 };

typedef ARRAY(struct gap) gap_list;

struct printer {
  struct text *out;
  bool colour;
  line_list old, new;
  const char **sources[SIDES]; /* For each line: "FILE:LINE", or NULL. */
  const char *last_source;     /* The last that the hunk has printed. */
};

static void begin_line(struct printer *p, enum colour colour) {
  colour_begin(p->out, p->colour ? colour : PLAIN);
}

static void end_line(struct printer *p, enum colour colour) {
  colour_end(p->out, p->colour ? colour : PLAIN);
  text_add_char(p->out, '\n');
}

static void add_file_line(struct printer *p, const char *start, struct labels *labels,
                          uint32_t function) {
  begin_line(p, BOLD);
  if (function == NO_FUNCTION)
    text_add_format(p->out, "%.3s /dev/null", start);
  else
    text_add_format(p->out, "%s/%s", start, labels_get(labels, function));
  end_line(p, BOLD);
}

/* Context is taken from the new side. */
static void add_lines(struct printer *p, char mark, uint32_t start, uint32_t end) {
  enum colour colour = mark == '-' ? RED : mark == '+' ? GREEN : PLAIN;
  const struct line *lines = mark == '-' ? p->old.items : p->new.items;
  for (uint32_t i = start; i < end; i++) {
    begin_line(p, colour);
    text_add_char(p->out, mark);
    text_add(p->out, lines[i].text, lines[i].length);
    const char *source = p->sources[mark == '-' ? OLD : NEW][i];
    if (source && strcmp(source, p->last_source) != 0) {
      text_add_string(p->out, "  # ");
      text_add_visible(p->out, source);
      p->last_source = source;
    }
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
  p->last_source = "";
  for (const struct gap *change = first; change <= last; new = change++->new_end) {
    add_lines(p, ' ', new, change->new);
    add_lines(p, '-', change->old, change->old_end);
    add_lines(p, '+', change->new, change->new_end);
  }
  add_lines(p, ' ', new, new + after);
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

/* Listings number their labels by position, so one new block would change every label after it.
 * Gives each new block its partner's label. Those without one that follow .L7 become .L7+1, .L7+2.
 */
static void relabel(struct text *listing, const struct function *new, const uint32_t *partners) {
  struct label {
    uint32_t number, added;
  } *labels = allocate(new->block_count, sizeof *labels), last = {0};
  for (uint32_t b = 0; b < new->block_count; b++)
    labels[b] = last = partners[b] == NO_BLOCK ? (struct label){last.number, last.added + 1}
                                               : (struct label){partners[b], 0};
  const size_t prefix = strlen(LISTING_LABEL);
  struct text out = {0};
  const char *rest = text_string(listing);
  for (const char *at = rest; (at = strstr(at, LISTING_LABEL)); at += prefix) {
    char *after;
    unsigned long id = strtoul(at + prefix, &after, 10);
    if (at[prefix] < '0' || at[prefix] > '9' || id >= new->block_count)
      continue;
    text_add(&out, rest, (size_t)(at + prefix - rest));
    rest = after;
    text_add_decimal(&out, labels[id].number);
    if (labels[id].added > 0)
      text_add_format(&out, "+%u", labels[id].added);
  }
  text_add_string(&out, rest);
  text_free(listing);
  *listing = out;
  free(labels);
}

/* The caller frees the array. */
static const char **find_sources(const struct function *function, size_t line_count) {
  const char **sources = allocate(line_count, sizeof *sources);
  const struct listing *listing = function ? function->listing : NULL;
  for (size_t i = 0, at = 0, line = 0; listing && i < listing->instruction_count; i++) {
    for (; listing->instructions[i].source && at < listing->instructions[i].start; at++)
      line += listing->text[at] == '\n';
    if (listing->instructions[i].source && line < line_count)
      sources[line] = listing->instructions[i].source;
  }
  return sources;
}

bool unified_diff(struct text *patch, struct wording *words, const struct change *change,
                  bool colour) {
  const struct review *review = words->review;
  const struct profile *const *profiles = review->matching.profiles;
  patch->length = 0;
  if (!review->settings->unified || !review->differs || !change->selected)
    return false;
  struct shown_pair pair;
  shown_pair_make(&pair, words, change, NULL);
  const struct function *old = pair.functions[OLD], *new = pair.functions[NEW];
  /* The texts of fdata and YAML have no line in common. */
  bool has_diff =
      !old || !new || old->listing || profiles[OLD]->header.format == profiles[NEW]->header.format;
  struct text texts[SIDES] = {0};
  for (enum side side = OLD; side < SIDES && has_diff; side++) {
    if (pair.functions[side] && pair.functions[side]->listing)
      listing_text_add(&texts[side], pair.functions[side]->listing);
    else if (pair.functions[side])
      function_text_add(&texts[side], &words->labels[side], change->functions[side]);
  }
  if (new != NULL && (new->listing &&pair.blocks.partners[NEW]))
    relabel(&texts[NEW], new, pair.blocks.partners[NEW]);
  if (strcmp(text_string(&texts[OLD]), text_string(&texts[NEW])) != 0) {
    struct printer p = {patch, colour, lines_of(&texts[OLD]), lines_of(&texts[NEW])};
    p.sources[OLD] = find_sources(old, p.old.count);
    p.sources[NEW] = find_sources(new, p.new.count);
    add_file_line(&p, "--- old", &words->labels[OLD], change->functions[OLD]);
    add_file_line(&p, "+++ new", &words->labels[NEW], change->functions[NEW]);
    add_hunks(&p);
    free(p.old.items);
    free(p.new.items);
    free(p.sources[OLD]);
    free(p.sources[NEW]);
  }
  text_free(&texts[OLD]);
  text_free(&texts[NEW]);
  shown_pair_free(&pair);
  return patch->length > 0;
}
