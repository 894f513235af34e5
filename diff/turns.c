#include "diff/turns.h"

#include "base/count.h"
#include "match/overlap.h"

/* A hot site has this share of the weight in both profiles. */
static const double HOT_SITE = 0.0001;
/* The new favourite must have gained this much of the site's count: 51:49 to 49:51 is noise. */
static const double LEAST_SWING = 0.1;

static struct turn measure_site(const struct edge *edges, size_t count,
                                const double totals[SIDES]) {
  struct turn turn = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    for (size_t i = 0; i < count; i++) {
      turn.totals[side] = count_add(turn.totals[side], edges[i].counts[side]);
      if (edges[i].counts[side] > turn.favourites[side].counts[side])
        turn.favourites[side] = edges[i];
    }
  }
  turn.heat = overlap_of(turn.totals, totals);
  return turn;
}

static bool has_turned(const struct turn *turn, struct edits edits) {
  const struct edge *was = &turn->favourites[OLD], *now = &turn->favourites[NEW];
  if (turn->heat < HOT_SITE || was->guessed || now->guessed)
    return false;
  /* Older releases record returns, which land inside a function and are no calls. */
  if (now->kind == EDGE_CALL && (was->target || now->target))
    return false;
  /* If neither side ever took the other's way, an edit is the likelier cause. */
  bool editable = edits.branches || (edits.calls && now->kind == EDGE_CALL);
  if (editable && now->counts[OLD] == 0 && was->counts[NEW] == 0)
    return false;
  return now->counts[OLD] < was->counts[OLD] && was->counts[NEW] < now->counts[NEW] &&
         turn_odds(turn, NEW) - turn_odds(turn, OLD) >= LEAST_SWING;
}

void turns_find(turn_list *turns, uint32_t function, const struct edge_comparison *comparison,
                const double totals[SIDES], struct edits edits) {
  for (size_t first = 0, end; first < comparison->edges.count; first = end) {
    end = edges_site_end(comparison, first);
    if (end - first == 1)
      continue;
    struct turn turn = measure_site(&comparison->edges.items[first], end - first, totals);
    turn.function = function;
    if (has_turned(&turn, edits))
      *ARRAY_PUSH(*turns) = turn;
  }
}

static int compare_turns(const void *left, const void *right) {
  const struct turn *a = left, *b = right;
  if (a->heat != b->heat)
    return COMPARE(b->heat, a->heat);
  if (a->function != b->function)
    return COMPARE(a->function, b->function);
  if (a->favourites[NEW].source != b->favourites[NEW].source)
    return COMPARE(a->favourites[NEW].source, b->favourites[NEW].source);
  return COMPARE(a->favourites[NEW].call, b->favourites[NEW].call);
}

void turns_sort(turn_list *turns) {
  sort(turns->items, turns->count, sizeof *turns->items, compare_turns);
}
