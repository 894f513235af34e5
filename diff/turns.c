#include "diff/turns.h"

#include "base/count.h"
#include "compare/overlap.h"

/* A hot site has this share of the weight in both profiles. */
static const double HOT_SITE = 0.0001;
/* The new favourite must have gained this much of the site's count: 51:49 to 49:51 is noise. */
static const double LEAST_SWING = 0.1;

static void examine_site(turn_list *turns, const uint32_t functions[SIDES],
                         const struct edge *edges, size_t count, const double totals[SIDES]) {
  struct turn turn = {{functions[OLD], functions[NEW]}};
  for (enum side side = OLD; side < SIDES; side++) {
    for (size_t i = 0; i < count; i++) {
      turn.totals[side] = count_add(turn.totals[side], edges[i].counts[side]);
      if (edges[i].counts[side] > turn.favourites[side].counts[side])
        turn.favourites[side] = edges[i];
    }
  }
  turn.heat = overlap_of(turn.totals, totals);
  if (turn.heat < HOT_SITE || turn.favourites[OLD].guessed || turn.favourites[NEW].guessed)
    return;
  /* Older releases record returns, which land inside a function and are no calls. */
  if (edges->kind == EDGE_CALL && (turn.favourites[OLD].target || turn.favourites[NEW].target))
    return;
  bool overtaken = turn.favourites[NEW].counts[OLD] < turn.favourites[OLD].counts[OLD] &&
                   turn.favourites[OLD].counts[NEW] < turn.favourites[NEW].counts[NEW];
  if (overtaken && turn_odds(&turn, NEW, NEW) - turn_odds(&turn, NEW, OLD) >= LEAST_SWING)
    *ARRAY_PUSH(*turns) = turn;
}

void turns_find(turn_list *turns, const uint32_t functions[SIDES],
                const struct edge_comparison *comparison, const double totals[SIDES]) {
  const struct edge *edges = comparison->edges.items;
  for (size_t first = 0, end = 0; first < comparison->edges.count; first = end) {
    while (end < comparison->edges.count && edges_share_site(&edges[first], &edges[end]))
      end++;
    if (end - first > 1)
      examine_site(turns, functions, &edges[first], end - first, totals);
  }
}

static int compare_turns(const void *left, const void *right) {
  const struct turn *a = left, *b = right;
  if (a->heat != b->heat)
    return COMPARE(b->heat, a->heat);
  if (a->functions[NEW] != b->functions[NEW])
    return COMPARE(a->functions[NEW], b->functions[NEW]);
  if (a->favourites[NEW].source != b->favourites[NEW].source)
    return COMPARE(a->favourites[NEW].source, b->favourites[NEW].source);
  return COMPARE(a->favourites[NEW].call, b->favourites[NEW].call);
}

void turns_sort(turn_list *turns) {
  sort(turns->items, turns->count, sizeof *turns->items, compare_turns);
}
