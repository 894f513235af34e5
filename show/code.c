#include "show/code.h"

#include "base/count.h"

struct code *code_open(const struct profile *profile, const struct binary *binary) {
  struct code *code = allocate(1, sizeof *code);
  profile_fit(profile, binary, 0, &code->fit);
  locator_init(&code->locator, profile, binary);
  code->lines = source_lines_open(binary);
  return code;
}

void code_close(struct code *code) {
  if (!code)
    return;
  source_text_free(&code->source_text);
  source_lines_close(code->lines);
  locator_free(&code->locator);
  profile_fit_free(&code->fit);
  free(code);
}

static int compare_places(const void *a, const void *b) {
  const struct source_line *left = a, *right = b;
  return left->file != right->file ? strcmp(left->file, right->file)
                                   : COMPARE(left->line, right->line);
}

static void fold_within_function(void *into, const void *from) {
  struct hot_line *sum = into;
  sum->function_count = sum->count = count_add(sum->count, ((const struct hot_line *)from)->count);
}

static void fold_functions(void *into, const void *from) {
  struct hot_line *sum = into;
  const struct hot_line *part = from;
  sum->count = count_add(sum->count, part->count);
  if (part->count > sum->function_count ||
      (part->count == sum->function_count && part->function < sum->function)) {
    sum->function = part->function;
    sum->function_count = part->count;
  }
}

static int compare_heat(const void *a, const void *b) {
  const struct hot_line *left = a, *right = b;
  return left->count != right->count ? COMPARE(right->count, left->count) : compare_places(a, b);
}

static void add_function(const struct code *code, uint32_t function, struct hot_lines *hot) {
  struct annotated_function annotated;
  size_t first = hot->count;
  bool fits = annotate(&code->locator, NULL, function, &annotated);
  const struct cfg *cfg = annotated.counts.cfg;
  for (uint32_t i = 0; fits && i < cfg->instruction_count; i++) {
    uint64_t count = annotated.instructions[i].count;
    struct source_line source;
    hot->total += (double)count;
    if (count > 0 &&
        source_lines_find(code->lines, cfg->address + cfg->instructions[i].offset, &source) &&
        source.line > 0)
      *ARRAY_PUSH(*hot) = (struct hot_line){source, count, function, count};
  }
  if (hot->count > first)
    hot->count = first + sort_and_fold(hot->items + first, hot->count - first, sizeof *hot->items,
                                       compare_places, fold_within_function);
  annotated_free(&annotated);
}

struct hot_lines code_hot_lines(const struct code *code) {
  struct hot_lines hot = {0};
  for (uint32_t f = 0; code->lines && f < code->locator.profile->function_count; f++)
    add_function(code, f, &hot);
  hot.count =
      sort_and_fold(hot.items, hot.count, sizeof *hot.items, compare_places, fold_functions);
  sort(hot.items, hot.count, sizeof *hot.items, compare_heat);
  return hot;
}
