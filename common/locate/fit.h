/* Whether llvm-bolt will use a profile on a binary, and if not, for which functions and why. */
#ifndef LOCATE_FIT_H
#define LOCATE_FIT_H
#include "locate/counts.h"

struct misfit {
  uint32_t function; /* An index into the profile's functions. */
  enum fit fit;      /* Never FIT_OK. */
  uint64_t weight;
  const char *reason;
};

struct profile_fit {
  uint64_t weight; /* The profile's. The next three are parts of it. */
  uint64_t stale, missing, undecoded;
  /* llvm-bolt takes its percentage of the functions that it can optimise: their weight, and the
   * stale part of it. */
  uint64_t simple, simple_stale;
  ARRAY(struct misfit) misfits; /* Those with any weight, heaviest first, then by name. */
  struct arena arena;
};

/* Lays every function of the profile over the binary. `threads` 0 means all cores. */
void profile_fit(const struct profile *profile, const struct binary *binary, unsigned threads,
                 struct profile_fit *fit);
void profile_fit_free(struct profile_fit *fit);
#endif
