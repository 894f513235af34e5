/* Where a host spends its weight, in a fixed number of bytes.
 *
 * A workload is the vector of the square roots of its functions' shares. A sketch is a sparse
 * random projection of that vector, which keeps distances to within about an eighth. */
#ifndef CHECK_COMPARE_SKETCH_H
#define CHECK_COMPARE_SKETCH_H
#include "base/memory.h"

#include <stdint.h>

enum { SKETCH_SIZE = 128 };

struct sketch {
  int16_t parts[SKETCH_SIZE];
  float noise;   /* How far from its workload a host may lie just because it has few counts. */
  uint64_t hash; /* Of the functions and their weights. */
};

/* Zero is empty. */
struct sketch_builder {
  double parts[SKETCH_SIZE];
  uint64_t weight, functions, hash;
};

/* Adds a function, once. */
void sketch_add(struct sketch_builder *builder, uint64_t name_hash, uint64_t weight);
struct sketch sketch_finish(const struct sketch_builder *builder);
/* The squared Hellinger distance: 0 for equal shares, and about 1 if no function is in both. */
double sketch_distance(const struct sketch *a, const struct sketch *b);
#endif
