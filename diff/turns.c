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

static bool has_turned(const struct turn *turn, enum sameness sameness) {
  const struct edge *was = &turn->favourites[OLD], *now = &turn->favourites[NEW];
  if (turn->heat < HOT_SITE || was->guessed || now->guessed)
    return false;
  /* Older releases record returns, which land inside a function and are no calls. */
  if (now->kind == EDGE_CALL && (was->target || now->target))
    return false;
  if (now->counts[OLD] == 0 && was->counts[NEW] == 0 && !is_choice(was, now, sameness))
    return false;
  return now->counts[OLD] < was->counts[OLD] && was->counts[NEW] < now->counts[NEW] &&
         turn_odds(turn, NEW) - turn_odds(turn, OLD) >= LEAST_SWING;
}

void turns_find(turn_list *turns, uint32_t function, const struct edge_comparison *comparison,
                const double totals[SIDES], enum sameness sameness) {
  for (size_t first = 0, end; first < comparison->edges.count; first = end) {
    end = edges_site_end(comparison, first);
    if (end - first == 1)
      continue;
    struct turn turn = measure_site(&comparison->edges.items[first], end - first, totals);
    turn.function = function;
    if (has_turned(&turn, sameness))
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
