/* What a profile shows of its build, and the comparison of two such signatures. */
#ifndef BUILDS_SIGNATURE_H
#define BUILDS_SIGNATURE_H
#include "model/profile.h"

enum code_verdict { CODE_UNKNOWN, CODE_SAME, CODE_CHANGED };

/* A function with fewer source offsets shows no change of code. */
enum { FEW_NEAR_MISSES = 3 };

struct function_signature {
  const char *name;
  struct name_hashes name_hashes;
  uint64_t hash; /* YAML's. It and `nblocks` are 0 if unknown. */
  uint32_t nblocks;
  bool is_hot, is_dense;
  bool is_one_of_many;     /* Among many sparse files, some two look changed by chance. */
  const uint64_t *offsets; /* fdata: where its branches and calls start, rising. */
  size_t offset_count;
  const uint64_t *details; /* YAML: from signature_detail(), rising. */
  size_t detail_count;
};

/* A block's number of instructions or, under this id, a hash of the function's inline tree. */
#define DETAIL_INLINE_TREE UINT32_MAX
static inline uint64_t signature_detail(uint32_t block, uint32_t value) {
  return (uint64_t)block << 32 | value;
}

struct signature {
  const char *build_id;                       /* Or NULL. */
  ARRAY(struct function_signature) functions; /* In the order of signature_order(). */
  uint64_t *offsets;                          /* Owned, if the functions point into it. */
};

int signature_order(const void *left, const void *right);
void signature_free(struct signature *signature);

/* Finds the least weight of the fdata functions that go into a signature. Zero is empty. */
struct weight_histogram {
  uint32_t functions[64]; /* By the highest bit of their weight. */
};

static inline void histogram_add(struct weight_histogram *histogram, uint64_t weight) {
  histogram->functions[63 - __builtin_clzll(weight | 1)]++;
}

uint64_t histogram_least_weight(const struct weight_histogram *histogram);

bool weight_is_hot(uint64_t weight, uint64_t total);
/* True if a function was sampled so often that few of its busy branches are missing. `least_count`
 * of all compared functions stands for one sample: the file may have been scaled up. */
bool weight_is_dense(uint64_t weight, size_t offsets, uint64_t least_count);

enum code_verdict signature_compare_code(const struct function_signature *a,
                                         const struct function_signature *b);
/* True if the pair would add to the evidence for two builds. */
bool signature_is_suspect(const struct function_signature *a, const struct function_signature *b);
/* True if the functions show two builds. Then adds what shows it to `reason`, unless NULL. */
bool signatures_differ(const struct signature *a, const struct signature *b, struct text *reason);
#endif
