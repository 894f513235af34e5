#include "check/compare/sketch.h"

#include "base/count.h"
#include "base/index.h"

#include <math.h>

/* A function adds to one part in each band, so that two hot ones never cancel wholly. */
enum { BANDS = 4, BAND_SIZE = SKETCH_SIZE / BANDS, UNIT = 4096 };

void sketch_add(struct sketch_builder *builder, uint64_t name_hash, uint64_t weight) {
  builder->hash += name_hash * weight;
  double root = sqrt((double)weight / BANDS);
  for (unsigned band = 0; band < BANDS; band++, name_hash >>= 16)
    builder->parts[band * BAND_SIZE + (name_hash >> 1) % BAND_SIZE] +=
        root * (double)(2 * (int)(name_hash & 1) - 1);
  builder->weight = count_add(builder->weight, weight);
  builder->functions += weight > 0;
}

struct sketch sketch_finish(const struct sketch_builder *builder) {
  double weight = (double)MAX(builder->weight, 1), scale = UNIT / sqrt(weight);
  struct sketch sketch = {.noise = (float)((double)builder->functions / weight),
                          .hash = hash_bytes(&builder->hash, sizeof builder->hash)};
  for (unsigned i = 0; i < SKETCH_SIZE; i++) {
    double part = builder->parts[i] * scale;
    sketch.parts[i] = (int16_t)MAX(-2 * UNIT, MIN(part, 2 * UNIT));
  }
  return sketch;
}

double sketch_distance(const struct sketch *a, const struct sketch *b) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < SKETCH_SIZE; i++) {
    int16_t difference = (int16_t)(a->parts[i] - b->parts[i]);
    sum += (uint32_t)(difference * difference);
  }
  return sum / (2.0 * UNIT * UNIT);
}
