#include "diff/print/wording.h"

#include "report/annotated_text.h"

#include <math.h>
#include <stdarg.h>

const char *word_format(struct wording *words, const char *format, ...) {
  char *made;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&made, format, arguments) < 0)
    out_of_memory();
  va_end(arguments);
  const char *kept = arena_copy_string(&words->arena, made);
  free(made);
  return kept;
}

/* Frees `text`. */
static const char *keep(struct wording *words, struct text *text) {
  const char *kept = arena_copy_string(&words->arena, text_string(text));
  text_free(text);
  return kept;
}

static const char *word_title(struct wording *words, const struct side_settings *side) {
  struct text title = {0};
  text_add_visible(&title, side->pass ? word_format(words, "%s (%s)", side->title, side->pass)
                                      : side->title);
  return keep(words, &title);
}

void word_shorten(struct wording *words, struct short_name *names, size_t count, size_t width) {
  if (!words->review->settings->no_demangle)
    labels_shorten(names, count, width, &words->arena);
}

struct short_name word_name(struct wording *words, const struct change *change) {
  enum side side = change_side(change);
  return labels_short_name(&words->labels[side], change->functions[side]);
}

static const char *word_dilution(struct wording *words, const struct change *change) {
  double growth = (double)change->weights[NEW] / (double)change->weights[OLD] - 1;
  if (fabs(growth) < 0.01)
    return "diluted: its count held steady";
  return word_format(words, "diluted: its count %s %.0f%%", growth < 0 ? "fell only" : "rose",
                     100 * fabs(growth));
}

static const char *word_trend(struct wording *words, const struct change *change) {
  bool rose = change->weights[NEW] > change->weights[OLD];
  switch (change->trend) {
  case TREND_HOT:
    return "became hot";
  case TREND_COLD:
    return "went cold";
  case TREND_GREW:
    return change->match == MATCH_NONE ? "appeared" : rose ? "grew" : "its share grew";
  case TREND_SHRANK:
    return change->match == MATCH_NONE ? "vanished" : rose ? "its share shrank" : "shrank";
  case TREND_DILUTED:
    return word_dilution(words, change);
  default:
    return "";
  }
}

const char *word_remark(struct wording *words, const struct change *change) {
  const char *trend = word_trend(words, change);
  if (change->code != CODE_CHANGED)
    return trend;
  return word_format(words, "%s%scode changed", trend, *trend ? ", " : "");
}

const char *word_source(struct wording *words, uint32_t function, uint64_t offset) {
  struct source_line line = binaries_source(words->review->binaries, NEW, function, offset);
  if (!line.file)
    return NULL;
  struct text place = {0};
  annotated_add_place(&place, &line);
  return keep(words, &place);
}

struct wording wording_make(const struct review *review) {
  struct wording words = {review};
  for (enum side side = OLD; side < SIDES; side++) {
    words.labels[side] = (struct labels){review->matching.profiles[side],
                                         review->settings->no_demangle ? NAME_RAW : NAME_FULL};
    words.titles[side] = word_title(&words, &review->settings->sides[side]);
  }
  return words;
}

void wording_free(struct wording *words) {
  labels_free(&words->labels[OLD]);
  labels_free(&words->labels[NEW]);
  arena_free(&words->arena);
}
