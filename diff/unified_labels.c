#include "diff/unified_labels.h"

#include "diff/unified_align.h"
#include "model/listing.h"

struct label {
  uint32_t number, added; /* .L<number>+<added> */
};

typedef ARRAY(struct label) label_list;

/* Copies `text` with each label as `labels` has it, or without any number if that is NULL. */
static struct text replace_labels(const struct text *text, const label_list *labels) {
  const size_t prefix = strlen(LISTING_LABEL);
  struct text out = {0};
  const char *rest = text->bytes, *end = rest + text->length;
  for (const char *at = rest; (at = memchr(at, LISTING_LABEL[0], (size_t)(end - at))); at++) {
    struct line tail = {at, (size_t)(end - at)};
    if (!line_starts_with(tail, LISTING_LABEL) || at[prefix] < '0' || at[prefix] > '9')
      continue;
    char *after;
    unsigned long number = strtoul(at + prefix, &after, 10);
    if (labels && number >= labels->count)
      continue;
    text_add(&out, rest, (size_t)(at + prefix - rest));
    rest = after;
    if (!labels)
      continue;
    text_add_decimal(&out, labels->items[number].number);
    if (labels->items[number].added > 0)
      text_add_format(&out, "+%u", labels->items[number].added);
  }
  text_add(&out, rest, (size_t)(end - rest));
  return out;
}

static label_list pair_labels(const line_list *old, const line_list *new) {
  uint32_t *partners = lines_align(old, new);
  uint32_t *old_numbers = allocate(new->count, sizeof *old_numbers); /* Plus one, by new line. */
  for (uint32_t i = 0, started = 0; i < old->count; i++) {
    if (!line_starts_with(old->items[i], LISTING_LABEL))
      continue;
    started++;
    if (partners[i] != NO_PARTNER)
      old_numbers[partners[i]] = started;
  }
  label_list labels = {0};
  struct label last = {0};
  for (size_t i = 0; i < new->count; i++) {
    if (!line_starts_with(new->items[i], LISTING_LABEL))
      continue;
    last = old_numbers[i] ? (struct label){old_numbers[i] - 1, 0}
                          : (struct label){last.number, last.added + 1};
    *ARRAY_PUSH(labels) = last;
  }
  free(old_numbers);
  free(partners);
  return labels;
}

void relabel_like(struct text *new, const struct text *old) {
  struct text bare_old = replace_labels(old, NULL), bare_new = replace_labels(new, NULL);
  line_list old_lines = lines_of(&bare_old), new_lines = lines_of(&bare_new);
  label_list labels = pair_labels(&old_lines, &new_lines);
  struct text relabelled = replace_labels(new, &labels);
  text_free(new);
  *new = relabelled;
  free(labels.items);
  free(old_lines.items);
  free(new_lines.items);
  text_free(&bare_old);
  text_free(&bare_new);
}
