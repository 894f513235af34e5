#include "show/view.h"

#include "base/count.h"
#include "model/listing.h"

static int compare_arcs(const void *a, const void *b) {
  const struct arc *x = a, *y = b;
  return x->count != y->count ? COMPARE(y->count, x->count) : COMPARE(x->function, y->function);
}

struct arc *arcs_by_count(const struct arc *arcs, size_t count) {
  struct arc *sorted = allocate(count, sizeof *sorted);
  for (size_t i = 0; i < count; i++)
    sorted[i] = arcs[i];
  sort(sorted, count, sizeof *sorted, compare_arcs);
  return sorted;
}

static uint64_t mispredictions_in(const struct function *function) {
  uint64_t sum = 0;
  for (size_t i = 0; i < function->record_count; i++)
    sum = count_add(sum, function->records[i].mispredictions);
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    for (uint32_t i = 0; i < block->successor_count; i++)
      sum = count_add(sum, block->successors[i].mispredictions);
    for (uint32_t i = 0; i < block->call_count; i++)
      sum = count_add(sum, block->calls[i].mispredictions);
  }
  return sum;
}

static uint32_t count_holders(const struct arc *ranked, uint32_t count, unsigned percent) {
  unsigned __int128 total = 0, held = 0;
  for (uint32_t i = 0; i < count; i++)
    total += ranked[i].count;
  uint32_t holders = 0;
  while (held * 100 < total * percent)
    held += ranked[holders++].count;
  return holders;
}

void view_prepare(struct view *view, const struct filter *filter) {
  const struct profile *profile = view->profile;
  view->total = overlap_total(profile);
  struct arc *ranked = allocate(profile->function_count, sizeof *ranked);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    const struct function *function = &profile->functions[f];
    ranked[f] = (struct arc){f, function->weight};
    view->weighted_count += function->weight > 0;
    view->mispredictions = count_add(view->mispredictions, mispredictions_in(function));
  }
  sort(ranked, profile->function_count, sizeof *ranked, compare_arcs);
  for (int i = 0; i < HEAT_MARKS; i++)
    view->holders[i] = count_holders(ranked, profile->function_count, heat_percents[i]);
  for (uint32_t i = 0; i < profile->function_count; i++)
    if (filter_accepts(filter, profile->functions[ranked[i].function].name))
      ranked[view->matched_count++] = ranked[i];
  view->shown = ranked;
  view->shown_count = MIN(view->matched_count, view->top);
}

void view_free(struct view *view) {
  labels_free(&view->labels);
  free(view->shown);
}

bool *view_shown_set(const struct view *view) {
  bool *set = allocate(view->profile->function_count, sizeof *set);
  for (size_t i = 0; i < view->shown_count; i++)
    set[view->shown[i].function] = true;
  return set;
}

struct short_name *view_names(struct view *view, size_t width) {
  struct short_name *names = allocate(view->shown_count, sizeof *names);
  for (size_t i = 0; i < view->shown_count; i++)
    names[i] = labels_short_name(&view->labels, view->shown[i].function);
  labels_shorten(names, view->shown_count, width, &view->labels.arena);
  return names;
}

const char *view_unit(const struct view *view) {
  return view->profile->header.samples ? "samples" : "branches";
}

const char *view_pass(const struct view *view) {
  const struct profile *profile = view->profile;
  return profile->header.format == FORMAT_DUMP ? profile->functions[0].listing->pass : NULL;
}
