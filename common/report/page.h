/* The HTML page of boltprof-diff and boltprof-show: one self-contained file. This writes its words
 * and its data; page.js draws the treemap, the lists and each function from them. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H
#include "base/names.h"
#include "match/block_match.h"
#include "report/labels.h"

#include <stdio.h>

/* A name may be this wide in the page's data. */
enum { PAGE_LABEL_WIDTH = 160 };

/* What the treemap can colour a function by; page.js has the same bits. */
enum { PAGE_CHANGED = 1, PAGE_STALE = 2, PAGE_MISSED = 4, PAGE_MOVED = 8 };

struct page {
  bool compares; /* Two profiles. One profile is on the side NEW. */
  struct text html, functions, lists, code;
  struct names strings; /* Those of `code`, which repeat. */
  size_t string_bytes;
};

struct page page_begin(const char *title, bool compares);
/* Each of these escapes its strings. `element` is "h1" or "p". */
void page_add_words(struct page *page, const char *element, const char *words);
/* A figure in large type. */
void page_add_figure(struct page *page, const char *figure, const char *caption);

/* Functions come hottest first, and are numbered in the order of these calls. */
void page_add_function(struct page *page, const char *name, const double shares[SIDES],
                       unsigned flags, const char *remark);
/* A list besides that of all functions, and then its rows. */
void page_add_list(struct page *page, const char *heading);
void page_add_row(struct page *page, size_t function, const char *old, const char *new,
                  const char *remark);

struct page_side {
  struct labels *labels;
  const struct function *function; /* NULL if the side lacks it. */
};

/* Adds the blocks of the next function, from the first on. They pair as `blocks` says or, if that
 * is NULL and `same_places` is set, by id or offset. False once the page is full. */
bool page_add_code(struct page *page, const struct page_side sides[SIDES],
                   const struct block_matching *blocks, bool same_places);
/* Writes and frees the page. */
void page_end(struct page *page, FILE *stream);
#endif
