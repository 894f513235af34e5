/* The names and phrases of a report. Each is one line that is fit for a terminal, and lasts as long
 * as the wording; a printer escapes it for its format. */
#ifndef DIFF_WORDING_H
#define DIFF_WORDING_H
#include "diff/compare/review.h"
#include "report/figures.h"
#include "report/labels.h"
#include "report/shorten.h"

struct wording {
  const struct review *review;
  const char *titles[SIDES];
  struct labels labels[SIDES];
  struct arena arena;
};

/* The review must outlive the wording. */
struct wording wording_make(const struct review *review);
void wording_free(struct wording *words);

const char *word_format(struct wording *words, const char *format, ...) PRINTF_LIKE(2);
/* labels_shorten(), unless names are to be raw. */
void word_shorten(struct wording *words, struct short_name *names, size_t count, size_t width);
/* The names that stand for a change. */
struct short_name word_name(struct wording *words, const struct change *change);
/* "went cold, code changed"; empty if nothing happened. */
const char *word_remark(struct wording *words, const struct change *change);
/* "FILE:LINE" for an offset in the new side's function; NULL if that is not known. */
const char *word_source(struct wording *words, uint32_t function, uint64_t offset);
#endif
