#include "merge/normalize.h"

#include "io/input.h"

#include <inttypes.h>
#include <math.h>

enum { NORMAL_TOTAL = 1000000000 };
/* A file is nearly empty if its total is below SMALL_TOTAL and below this part of the median. */
enum { SMALL_TOTAL = 10000, SMALL_PART = 100 };

bool normalizer_put_off(const struct normalizer *self, size_t position) {
  return self->totals[position] > 0 && self->totals[position] < SMALL_TOTAL;
}

static bool is_nearly_empty(const struct normalizer *self, size_t position) {
  return normalizer_put_off(self, position) && self->totals[position] * SMALL_PART < self->median;
}

bool normalizer_scale(struct normalizer *self, size_t position, uint64_t total,
                      struct weight *weight) {
  self->totals[position] = total;
  if (!self->median && normalizer_put_off(self, position))
    return false;
  if (total > 0)
    *weight = weight_normalize(*weight, NORMAL_TOTAL,
                               is_nearly_empty(self, position) ? self->median : total);
  return true;
}

void normalizer_settle(struct normalizer *self, const struct listed_file *files,
                       string_list *warnings) {
  uint64_t *totals = allocate(self->count, sizeof *totals);
  size_t count = 0;
  for (size_t i = 0; i < self->count; i++)
    if (self->totals[i] > 0)
      totals[count++] = self->totals[i];
  sort(totals, count, sizeof *totals, compare_uint64);
  /* Totals differ by factors, so the middle of two is their geometric mean. */
  if (count > 0) {
    uint64_t lower = totals[(count - 1) / 2], upper = totals[count / 2];
    self->median = (uint64_t)MIN(sqrt((double)lower * (double)upper), 0x1p63);
  }
  free(totals);
  for (size_t i = 0; i < self->count; i++)
    if (is_nearly_empty(self, i))
      strings_add_format(warnings,
                         "%s: warning: the file is nearly empty, with a weight of %" PRIu64
                         " where the median input has %" PRIu64
                         ", so it is scaled only as much as that input",
                         input_name(files[i].path), self->totals[i], self->median);
}
