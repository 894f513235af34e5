/* --normalize scales each input to one total weight, so that a busy host counts as one host.
 *
 * A nearly empty file, such as one that was cut off at a line end, must not be blown up to a host's
 * weight. What is nearly empty depends on the other inputs, so small files are put off until every
 * total is known. */
#ifndef MERGE_NORMALIZE_H
#define MERGE_NORMALIZE_H
#include "base/text.h"
#include "io/file_list.h"

struct normalizer {
  uint64_t *totals; /* For each file; 0 for one that adds no weight. */
  size_t count;
  uint64_t median; /* 0 until normalizer_settle(). */
};

/* Scales `*weight` for the file at `position`. False if the file must be put off. Threads may call
 * it at once for different files. */
bool normalizer_scale(struct normalizer *self, size_t position, uint64_t total,
                      struct weight *weight);
bool normalizer_put_off(const struct normalizer *self, size_t position);
/* After every file has been through normalizer_scale() once. Warns of the nearly empty ones. */
void normalizer_settle(struct normalizer *self, const struct listed_file *files,
                       string_list *warnings);
#endif
