#include "report/shorten.h"

#define GAP "..."
enum { GAP_WIDTH = sizeof GAP - 1, MOST_TEMPLATE_LEVELS = 2 };

static bool starts_character(char byte) {
  return (byte & 0xC0) != 0x80;
}

size_t label_width(const char *label) {
  size_t width = 0;
  for (; *label; label++)
    width += starts_character(*label);
  return width;
}

/* The length of what starts at `at` and is kept or left out as one: "operator<<" has no bracket. */
static size_t token_length(const char *at) {
  const size_t word = strlen("operator");
  return strncmp(at, "operator", word) == 0 ? word + strspn(at + word, "<>=-") : 1;
}

/* The bracket that closes the one at `open`, or NULL. */
static const char *find_closing(const char *open) {
  size_t depth = 0;
  for (const char *at = open; *at; at += token_length(at)) {
    depth += *at == '<' || *at == '(';
    if ((*at == '>' || *at == ')') && --depth == 0)
      return at;
  }
  return NULL;
}

/* Keeps `levels` of template arguments, and no parameters. */
static void add_folded(struct text *out, const char *at, size_t levels) {
  for (size_t depth = 0; *at;) {
    bool folds = *at == '(' || (*at == '<' && depth == levels);
    const char *next = folds ? find_closing(at) : at + token_length(at);
    if (!next) {
      text_add_string(out, at);
      return;
    }
    if (folds && next - at > 1 + GAP_WIDTH)
      text_add_format(out, "%c" GAP, *at);
    else
      text_add(out, at, (size_t)(next - at));
    depth += *at == '<';
    depth -= *at == '>' && depth > 0;
    at = next;
  }
}

/* Keeps `head` characters from the start, and as many from the end as then fit. */
static void add_cut(struct text *out, const char *label, size_t head, size_t width) {
  size_t length = label_width(label), tail = width - GAP_WIDTH - head, seen = 0;
  for (const char *at = label; *at; at++) {
    seen += starts_character(*at);
    if (length <= width || seen <= head || seen > length - tail)
      text_add_char(out, *at);
    else if (seen == head + 1 && starts_character(*at))
      text_add_string(out, GAP);
  }
}

void label_add_within(struct text *out, const char *label, size_t width) {
  width = MAX(width, GAP_WIDTH);
  struct text folded = {0};
  const char *best = label;
  for (size_t levels = MOST_TEMPLATE_LEVELS + 1; levels-- > 0 && label_width(best) > width;) {
    folded.length = 0;
    add_folded(&folded, label, levels);
    best = text_string(&folded);
  }
  /* The end of a qualified name says more than its start. */
  add_cut(out, best, (width - GAP_WIDTH) / 3, width);
  text_free(&folded);
}

/* Where the word starts in which `label` first departs from `rival`. */
static const char *find_difference(const char *label, const char *rival) {
  const char *word = label;
  for (const char *at = label; *at && *at == *rival; at++, rival++)
    if (strchr(" (<:_./", *at))
      word = at + 1;
  return word;
}

void label_add_unlike(struct text *out, const char *label, const char *rival, size_t width) {
  struct text own = {0}, other = {0};
  label_add_within(&own, label, width);
  label_add_within(&other, rival, width);
  if (strcmp(text_string(&own), text_string(&other)) == 0 && strcmp(label, rival) != 0) {
    const char *difference = find_difference(label, rival);
    other.length = own.length = 0;
    text_add_format(&other, "%s%s", difference > label ? GAP : "", difference);
    width = MAX(width, GAP_WIDTH);
    add_cut(&own, text_string(&other), width - GAP_WIDTH, width);
  }
  text_add(out, own.bytes, own.length);
  text_free(&own);
  text_free(&other);
}
