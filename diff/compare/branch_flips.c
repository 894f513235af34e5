/* Looks at each instruction that has several edges, and asks whether the most taken one, its main
 * edge, is another in the new profile. That is the change that makes BOLT lay code out otherwise.
 */
#include "diff/compare/branch_flips.h"

#include "base/count.h"
#include "match/overlap.h"

/* The new main edge must have gained this much of the site's count: 51:49 to 49:51 is noise. */
static const double LEAST_SWING = 0.1;
/* And it must lead the old one by this much: a tie has no main edge. */
static const double LEAST_LEAD = 0.01;

static struct branch_flip measure_site(const struct edge *edges, size_t count,
                                       const double totals[SIDES]) {
  struct branch_flip flip = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    for (size_t i = 0; i < count; i++) {
      flip.totals[side] = count_add(flip.totals[side], edges[i].counts[side]);
      if (edges[i].counts[side] > flip.main_edges[side].counts[side])
        flip.main_edges[side] = edges[i];
    }
  }
  flip.heat = overlap_of(flip.totals, totals);
  return flip;
}

/* A conditional branch has 2 or 6 bytes on x86-64, and 4 on AArch64. */
static bool is_fall_through(const struct edge *edge) {
  uint64_t length = edge->target - edge->source;
  return length == 2 || length == 4 || length == 6;
}

/* Neither profile took the other's way. True if one instruction can still go both ways, and false
 * if it may be a plain jump or call whose target changed with the code. */
static bool is_choice(const struct edge *was, const struct edge *now, enum sameness sameness) {
  if (now->kind == EDGE_CALL)
    return sameness == SAME_BINARY;
  return sameness >= SAME_HASH ||
         (sameness == SAME_OFFSETS && is_fall_through(was) != is_fall_through(now));
}

static bool has_flipped(const struct branch_flip *flip, enum sameness sameness) {
  const struct edge *was = &flip->main_edges[OLD], *now = &flip->main_edges[NEW];
  if (flip->heat < HOT_SITE || was->guessed || now->guessed)
    return false;
  /* Older releases record returns, which land inside a function and are no calls. */
  if (now->kind == EDGE_CALL && (was->target || now->target))
    return false;
  if (now->counts[OLD] == 0 && was->counts[NEW] == 0 && !is_choice(was, now, sameness))
    return false;
  double lead = ((double)now->counts[NEW] - (double)was->counts[NEW]) / (double)flip->totals[NEW];
  return now->counts[OLD] < was->counts[OLD] && lead >= LEAST_LEAD &&
         branch_flip_odds(flip, NEW) - branch_flip_odds(flip, OLD) >= LEAST_SWING;
}

void branch_flips_find(branch_flip_list *flips, uint32_t function,
                       const struct edge_comparison *comparison, const double totals[SIDES],
                       enum sameness sameness) {
  for (size_t first = 0, end; first < comparison->edges.count; first = end) {
    end = edges_site_end(comparison, first);
    if (end - first == 1)
      continue;
    struct branch_flip flip = measure_site(&comparison->edges.items[first], end - first, totals);
    flip.function = function;
    if (has_flipped(&flip, sameness))
      *ARRAY_PUSH(*flips) = flip;
  }
}

static int compare_flips(const void *left, const void *right) {
  const struct branch_flip *a = left, *b = right;
  if (a->heat != b->heat)
    return COMPARE(b->heat, a->heat);
  if (a->function != b->function)
    return COMPARE(a->function, b->function);
  if (a->main_edges[NEW].source != b->main_edges[NEW].source)
    return COMPARE(a->main_edges[NEW].source, b->main_edges[NEW].source);
  return COMPARE(a->main_edges[NEW].call, b->main_edges[NEW].call);
}

void branch_flips_sort(branch_flip_list *flips) {
  sort(flips->items, flips->count, sizeof *flips->items, compare_flips);
}
