#include "merge/print_counts.h"

#include "base/count.h"
#include "io/output.h"

struct row {
  uint64_t count;
  uint32_t function;
};

static int compare_rows(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(b->function, a->function);
}

static uint64_t count_branches(const struct function *function) {
  uint64_t count = 0;
  for (uint32_t b = 0; b < function->block_count; b++)
    for (uint32_t i = 0; i < function->blocks[b].successor_count; i++)
      count = count_add(count, function->blocks[b].successors[i].count);
  return count;
}

void print_counts(FILE *out, const struct profile *profile, enum print_choice choice) {
  if (choice == PRINT_NONE)
    return;
  struct row *rows = allocate(profile->function_count, sizeof *rows);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    const struct function *function = &profile->functions[f];
    rows[f] =
        (struct row){choice == PRINT_EXEC ? function->exec_count : count_branches(function), f};
  }
  sort(rows, profile->function_count, sizeof *rows, compare_rows);
  struct text text = {0};
  text_add_format(&text, "Functions sorted by %s count:\n",
                  choice == PRINT_EXEC ? "execution" : "total branch");
  for (uint32_t i = 0; i < profile->function_count; i++) {
    text_add_visible(&text, profile->functions[rows[i].function].name);
    text_add_string(&text, " : ");
    text_add_decimal(&text, rows[i].count);
    text_add_char(&text, '\n');
    output_drain(out, &text);
  }
  output_drain_all(out, &text);
  free(rows);
}
