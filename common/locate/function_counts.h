/* What locate/counts.h works on and gives. */
#ifndef LOCATE_FUNCTION_COUNTS_H
#define LOCATE_FUNCTION_COUNTS_H
#include "binary/cfg.h"

/* A profile beside a binary. Both must outlive it, unchanged. Threads may share it. */
struct locator {
  const struct profile *profile;
  const struct binary *binary;
  /* For each of the profile's functions, the index of the binary's, or NO_FUNCTION. Names match as
   * in BOLT: any alias, or else the same name up to an LTO suffix. Several may lead to one. */
  uint32_t *functions;
  /* The records that come into the middle of a function from outside it, in a run for each. */
  const struct record **arrivals;
  size_t *first_arrivals;
};

enum fit {
  FIT_OK,      /* Nothing contradicts the code. A YAML hash, which we cannot compute, still may. */
  FIT_STALE,   /* The binary has the function, and the counts do not fit its code. */
  FIT_MISSING, /* The binary has no function of this name. */
  FIT_UNDECODED, /* There is no graph to compare with, as for a PLT stub. */
};

static inline const char *fit_name(enum fit fit) {
  static const char *const names[] = {"fits", "stale", "missing", "undecoded"};
  return names[fit];
}

struct edge_count {
  uint64_t count, mispredictions;
};

/* A call, tail call or other transfer out of the function, to one target. */
struct call_count {
  uint32_t instruction;   /* An index into the graph's instructions. */
  uint32_t callee;        /* An index into the profile's functions, or NO_FUNCTION. */
  uint32_t callee_offset; /* 0, unless it goes to a secondary entry point or returns. */
  uint64_t count, mispredictions;
};

struct function_counts {
  enum fit fit;
  char reason[120];      /* Unless it fits: "+0xb3 is inside an instruction". */
  const struct cfg *cfg; /* NULL if the function is missing. */

  /* The rest is zero unless it fits. Arrays are parallel to the graph's. */
  uint64_t exec_count;
  uint64_t *blocks; /* How often each ran; of plain samples, the samples in it. */
  uint64_t
      *entries; /* For each block: how often the profile says that it was entered from outside. */
  struct edge_count *edges; /* Zeros for plain samples. */
  uint64_t *samples;        /* For each instruction. NULL unless the profile is fdata of samples. */
  ARRAY(struct call_count) calls; /* By instruction. */
};
#endif
