/* What boltprof-show was asked to show, in the terms that all of its formats share. */
#ifndef SHOW_VIEW_H
#define SHOW_VIEW_H
#include "match/overlap.h"
#include "report/filter.h"
#include "report/labels.h"
#include "show/code.h"

enum { HEAT_MARKS = 3 };
static const unsigned heat_percents[HEAT_MARKS] = {50, 90, 99};

struct view {
  const char *file;
  const struct profile *profile; /* With its call graph. */
  struct labels labels;
  bool dump;         /* --dump */
  bool narrowed;     /* --function */
  size_t top;        /* SIZE_MAX for all. */
  struct code *code; /* NULL without --binary. */

  /* Of the whole profile. */
  double total;            /* The weight, which here does not saturate. */
  uint32_t weighted_count; /* Functions whose weight is not 0. */
  uint64_t mispredictions;
  uint32_t holders[HEAT_MARKS]; /* How few functions hold each of `heat_percents`. */

  struct arc *shown; /* The functions to show and their weights, hottest first. */
  size_t shown_count, matched_count;
};

/* Fills in all that follows `code`. */
void view_prepare(struct view *view, const struct filter *filter);
void view_free(struct view *view);

/* For each function, whether it is shown. The caller frees the array. */
bool *view_shown_set(const struct view *view);
/* The names of the shown functions, each unlike the others. The caller frees the array. */
struct short_name *view_names(struct view *view, size_t width);
/* "branches" or "samples": what a weight counts. */
const char *view_unit(const struct view *view);
/* The pass that a log of dumps was read at, or NULL. */
const char *view_pass(const struct view *view);
/* A copy with the highest count first, which the caller frees. */
struct arc *arcs_by_count(const struct arc *arcs, size_t count);
#endif
