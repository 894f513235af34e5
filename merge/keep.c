#include "merge/keep.h"

#include "base/count.h"

static int compare_weights(const void *left, const void *right, void *functions) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  const struct function *list = functions;
  return list[a].weight != list[b].weight ? COMPARE(list[b].weight, list[a].weight) : COMPARE(a, b);
}

/* Marks the functions to keep, and says how many. */
static bool *choose(const struct profile *profile, double percent, string_list *messages) {
  enum { PARTS_PER_PERCENT = 1000000 }; /* Integers, so that exactly 90% is enough for 90. */
  uint32_t count = profile->function_count, taken = 0;
  uint32_t *order = allocate(count, sizeof *order);
  fine_count total = 0, held = 0;
  for (uint32_t f = 0; f < count; f++) {
    order[f] = f;
    total += profile->functions[f].weight;
  }
  qsort_r(order, count, sizeof *order, compare_weights, profile->functions);
  fine_count wanted = total * (uint64_t)MAX(percent * PARTS_PER_PERCENT + 0.5, 1);
  bool *kept = allocate(count, sizeof *kept);
  for (; held * 100 * PARTS_PER_PERCENT < wanted; taken++) {
    kept[order[taken]] = true;
    held += profile->functions[order[taken]].weight;
  }
  strings_add_format(messages, "kept %u of %u functions, with %.2f%% of the weight", taken, count,
                     100 * (double)held / (double)total);
  free(order);
  return kept;
}

/* A memory record names its instruction's function under another kind. */
static bool *choose_symbols(const struct profile *profile, const bool *kept) {
  bool *symbols = allocate(profile->symbol_count, sizeof *symbols);
  for (uint32_t i = 0; i < profile->symbol_count; i++) {
    uint32_t function = profile_symbol_function(profile, i);
    symbols[i] = function != NO_FUNCTION && kept[function];
  }
  return symbols;
}

/* A function's entry count is made of records that start in its callers, so those stay too. */
static void trim_records(struct profile *profile, const bool *kept) {
  bool *symbols = choose_symbols(profile, kept);
  size_t count = 0;
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    if (symbols[record->from] ||
        (symbols[record->to] && profile->symbols[record->to].kind == SYMBOL_CODE))
      profile->records[count++] = *record;
  }
  profile->record_count = count;
  free(symbols);
}

bool keep_hottest(struct profile *profile, double percent, string_list *messages,
                  struct error *err) {
  if (percent == 100)
    return true;
  if (header_location(&profile->header) == LOCATION_ADDRESS)
    return error_set(err, "--keep needs functions, which pre-aggregated text lacks; convert the "
                          "merge with 'perf2bolt --pa' first");
  if (profile->weight == 0)
    return true;
  bool *kept = choose(profile, percent, messages);
  (profile_has_blocks(profile) ? profile_trim_functions : trim_records)(profile, kept);
  free(kept);
  profile_measure(profile);
  return true;
}
