#include "report/shorten.h"

#include <ctype.h>

#define GAP "..."
enum { GAP_WIDTH = sizeof GAP - 1, MOST_TAG_WIDTH = 24, RAW_TAG_WIDTH = 6 };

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

static bool in_word(char byte) {
  return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte >= 0x80;
}

static size_t word_length(const char *at) {
  size_t length = 0;
  while (in_word(at[length]))
    length++;
  return length;
}

/* Rust's "<Type as Trait>::f" and "<impl Type>::f" say whose function it is. */
static bool opens_owner(const char *label, const char *at) {
  return at == label || strchr("<& ", at[-1]) || strncmp(at, "<impl ", strlen("<impl ")) == 0;
}

struct folding {
  size_t levels; /* Of template arguments. */
  bool keeps_namespaces;
};

/* Leaves out parameters, the number in ".llvm.N", and what `folding` does not keep. */
static void add_folded(struct text *out, const char *label, struct folding folding) {
  size_t depth = 0, levels = 0;
  for (const char *at = label; *at;) {
    size_t word = word_length(at);
    if (depth > 0 && !folding.keeps_namespaces && word > 0 && at[word] == ':' &&
        at[word + 1] == ':' && in_word(at[word + 2])) {
      at += word + 2;
      continue;
    }
    if (at - label >= 6 && strncmp(at - 6, ".llvm.", 6) == 0 && word > GAP_WIDTH) {
      text_add_string(out, "..");
      at += word;
      continue;
    }
    bool opens_arguments = *at == '<' && !opens_owner(label, at);
    bool folds = *at == '(' || (opens_arguments && levels == folding.levels);
    const char *next = folds ? find_closing(at) : at + MAX(token_length(at), word);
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
    levels += opens_arguments || (*at == '<' && levels > 0);
    levels -= *at == '>' && levels > 0;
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

/* The most that follows a "::" outside all brackets and fits `width`, or NULL. */
static const char *find_tail(const char *label, size_t width) {
  for (const char *at = label; *at; at += token_length(at)) {
    if (at[0] == ':' && at[1] == ':' && label_width(at + 2) <= width)
      return at + 2;
    if ((*at == '<' || *at == '(') && !(at = find_closing(at)))
      break;
  }
  return NULL;
}

void label_add_within(struct text *out, const char *label, size_t width) {
  width = MAX(width, GAP_WIDTH);
  struct text folded = {0};
  const char *best = label;
  static const struct folding steps[] = {{2, true}, {1, true}, {1, false}, {0, true}, {0, false}};
  for (size_t i = 0; i < COUNT_OF(steps) && label_width(best) > width; i++) {
    folded.length = 0;
    add_folded(&folded, label, steps[i]);
    best = text_string(&folded);
  }
  /* The end of a qualified name says most, and then its outermost namespace. */
  size_t head = word_length(best) + strlen("::");
  if (head > width / 5 || strncmp(best + word_length(best), "::", 2) != 0)
    head = 0;
  const char *tail = label_width(best) > width ? find_tail(best, width - GAP_WIDTH - head) : NULL;
  if (tail)
    text_add_format(out, "%.*s" GAP "%s", (int)head, best, tail);
  else
    add_cut(out, best, (width - GAP_WIDTH) / 3, width);
  text_free(&folded);
}

static size_t common_length(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && a[length] == b[length])
    length++;
  return length;
}

static size_t word_start(const char *label, size_t at) {
  while (at > 0 && in_word(label[at - 1]))
    at--;
  return at;
}

static void add_first_words(struct text *out, const char *part, size_t length) {
  size_t kept = length;
  if (length > MOST_TAG_WIDTH)
    kept = MAX(word_start(part, MOST_TAG_WIDTH - GAP_WIDTH), MIN(word_length(part), length));
  text_add(out, part, kept ? kept : length);
  if (kept > 0 && kept < length)
    text_add_string(out, GAP);
}

void labels_add_difference(struct text *a_out, struct text *b_out, const char *a, const char *b) {
  size_t start = word_start(a, common_length(a, b)), a_end = strlen(a), b_end = strlen(b);
  while (a_end > start && b_end > start && a[a_end - 1] == b[b_end - 1])
    a_end--, b_end--;
  size_t rest = word_length(a + a_end);
  add_first_words(a_out, a + start, a_end + rest - start);
  add_first_words(b_out, b + start, b_end + rest - start);
}

static int compare_short_names(const void *left, const void *right) {
  const struct short_name *a = *(struct short_name *const *)left;
  const struct short_name *b = *(struct short_name *const *)right;
  int order = strcmp(a->text, b->text);
  order = order ? order : strcmp(a->label, b->label);
  return order ? order : strcmp(a->raw, b->raw);
}

/* The part of `name` that tells it from the most alike of `rivals`, which may be NULL. */
static void add_tag(struct text *tag, const struct short_name *name,
                    const struct short_name *rivals[2], size_t width) {
  size_t in_label = 0, in_raw = 0;
  bool has_twin = false;
  for (int i = 0; i < 2; i++) {
    if (!rivals[i])
      continue;
    in_label = MAX(in_label, common_length(name->label, rivals[i]->label));
    if (strcmp(name->label, rivals[i]->label) == 0) {
      has_twin = true;
      in_raw = MAX(in_raw, common_length(name->raw, rivals[i]->raw));
    }
  }
  /* Instances of a Rust function, and C++ constructors, differ only when mangled. */
  const char *start = has_twin ? name->raw + in_raw - (in_raw > 0)
                               : name->label + word_start(name->label, in_label);
  size_t length = has_twin ? strnlen(start, RAW_TAG_WIDTH)
                           : (size_t)(name->label + in_label - start) +
                                 strcspn(name->label + in_label, ",<>()");
  char *part = allocated(strndup(start, length ? length : strnlen(start, width)));
  struct text visible = {0};
  text_add_visible(&visible, part);
  label_add_within(tag, text_string(&visible), width);
  text_free(&visible);
  free(part);
}

/* `group` read the same so far. Gives each a tag or, as a last resort, a number. */
static void tell_apart(struct short_name **group, size_t count, size_t width, bool numbered,
                       struct arena *arena) {
  struct text tag = {0}, text = {0};
  for (size_t first = 0, end = 0, number = 1; first < count; first = end, number++) {
    while (end < count && strcmp(group[end]->raw, group[first]->raw) == 0)
      end++;
    tag.length = text.length = 0;
    const struct short_name *rivals[] = {first ? group[first - 1] : NULL,
                                         end < count ? group[end] : NULL};
    if (!rivals[0] && !rivals[1])
      break;
    if (numbered)
      text_add_decimal(&tag, number);
    else
      add_tag(&tag, group[first], rivals, MIN(width / 3, MOST_TAG_WIDTH));
    size_t taken = label_width(text_string(&tag)) + strlen(" []");
    label_add_within(&text, numbered ? group[first]->text : group[first]->label,
                     width - MIN(taken, width));
    text_add_format(&text, " [%s]", text_string(&tag));
    const char *kept = arena_copy_string(arena, text_string(&text));
    for (size_t i = first; i < end; i++)
      group[i]->text = kept;
  }
  text_free(&tag);
  text_free(&text);
}

void labels_shorten(struct short_name *names, size_t count, size_t width, struct arena *arena) {
  struct short_name **sorted = allocate(count, sizeof(void *));
  struct text text = {0};
  for (size_t i = 0; i < count; i++) {
    text.length = 0;
    label_add_within(&text, names[i].label, width);
    names[i].text = arena_copy_string(arena, text_string(&text));
    sorted[i] = &names[i];
  }
  for (int numbered = 0; numbered < 2; numbered++) {
    sort(sorted, count, sizeof(void *), compare_short_names);
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && strcmp(sorted[end]->text, sorted[first]->text) == 0)
        end++;
      tell_apart(sorted + first, end - first, width, numbered, arena);
    }
  }
  text_free(&text);
  free(sorted);
}
