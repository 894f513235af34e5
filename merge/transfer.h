/* Copies functions from several sums into a new one, renamed and scaled, without rounding. */
#ifndef MERGE_TRANSFER_H
#define MERGE_TRANSFER_H
#include "sum/block_sum.h"

/* A sum to copy from. */
struct origin {
  const struct block_sum *sum;
  /* For each entry: the entry, of any sum, whose name, fid and code it takes; calls follow. NULL
   * in place of the array if each keeps its own. */
  const struct flat_function **identities;
  bool is_pattern; /* It lends shapes only, so its summed keys outside of functions do not count. */
};

struct copy {
  const struct origin *origin;
  const struct flat_function *entry;
  long double scale; /* 1 copies exactly. */
  bool drops_probes;
};

typedef ARRAY(struct copy) copy_list;

/* Sums the copies, and the origins' keys outside of functions. A call whose callee gets no copy
 * becomes a call to the unknown callee. Fails if two copies of one name differ in code. */
struct block_sum *transfer(const struct origin *origins, size_t origin_count,
                           const copy_list *copies, struct error *err);

/* A function's weight and its entry count, fractions included. */
long double entry_heat(const struct flat_function *entry, bool samples);
long double entry_entries(const struct flat_function *entry);
#endif
