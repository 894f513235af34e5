/* What the steps of carry_profile() share. Private to this folder. */
#ifndef MERGE_CARRY_CARRIER_H
#define MERGE_CARRY_CARRIER_H
#include "merge/carry/function.h"
#include "merge/progress.h"
#include "model/builder.h"

#include <pthread.h>

struct job {
  uint32_t old; /* A function that ran, or whose fragment did. */
  uint64_t weight, exec_count;
  bool stale;
  uint32_t moved; /* The share of its lost blocks that was found in other functions. */
  struct carried_function result;
};

struct carrier {
  struct source source;
  const struct binary *binary; /* The target. */
  const struct profile *own;   /* The inputs of its build, or NULL. */
  unsigned threads;
  ARRAY(struct job) jobs;
  bool *unchanged;   /* By old function. */
  uint64_t *inlined; /* By old function: the calls of it that the target does not make. */
  struct arrival {
    uint64_t calls;
    bool has_counts;
  } * arrivals;     /* By new function. */
  uint64_t *copied; /* By new function: the weight of the records copied to it. */
  carried_record_list estimated;
  pthread_mutex_t lock; /* For the progress. */
  struct progress progress;
  struct builder *builder;
  uint32_t *symbols; /* By new function: 1 + its number in the builder, or 0. */
};

static inline const struct elf_symbol *symbol_of(const struct carrier *self, enum side side,
                                                 uint32_t function) {
  const struct binary *binary = side == OLD ? self->source.locator.binary : self->binary;
  return &binary->functions.items[function];
}

static inline const struct function *profile_of(const struct carrier *self, uint32_t old) {
  uint32_t function = self->source.profiled[old];
  return function == NO_FUNCTION ? NULL : &self->source.locator.profile->functions[function];
}
#endif
