/* Adds up YAML profiles of one build. Functions meet by name, and calls follow the callee's name.
 */
#ifndef SUM_BLOCK_SUM_H
#define SUM_BLOCK_SUM_H
#include "model/profile.h"
#include "sum/block_set.h"

#include <pthread.h>

/* A block's length that a later file gave than the function's first. */
struct length_source {
  uint32_t function, block;
  const char *source;
  uint64_t line;
};

struct block_sum {
  struct block_set set; /* Each name once, and each function's items sorted and distinct. */
  struct names names;   /* Numbered like the functions. */
  ARRAY(struct length_source) length_sources;
  bool block_hashes_vary;
  pthread_mutex_t lock;
};

struct block_sum *block_sum_new(void);
/* Takes NULL too. */
void block_sum_free(struct block_sum *sum);

/* False if one name has different code in the two; `err` then names it and both files. */
bool block_sum_fits(const struct block_sum *sum, const struct block_set *set, struct error *err);

/* Adds `set`, which is spent by it: the sum may take over its `items` and its arena. Threads may
 * add at once. Fails if the set is of another build, and the sum is then fit only to be freed. */
bool block_sum_add(struct block_sum *sum, struct block_set *set, struct weight weight,
                   struct error *err);

/* Rounds the sum into `profile`, whose header is set. Sets `*saturated` if a count was cut down to
 * COUNT_MAX. Leaves out functions whose counts all round to zero. */
void block_sum_to_profile(struct block_sum *sum, struct profile *profile, bool *saturated);
/* The largest count, rounded. */
uint64_t block_sum_largest(const struct block_sum *sum);
/* Multiplies every count, fractions included, by `factor`. */
void block_sum_magnify(struct block_sum *sum, uint64_t factor);
/* Adds a warning for each unknown key, and for whatever else the inputs disagreed on. */
void block_sum_warn(const struct block_sum *sum, const string_list *sum_keys,
                    string_list *warnings);
#endif
