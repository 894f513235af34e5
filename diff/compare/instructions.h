/* --weight=instructions: how many instructions a function ran, as llvm-boltdiff scores it. */
#ifndef DIFF_INSTRUCTIONS_H
#define DIFF_INSTRUCTIONS_H
#include "model/profile.h"

/* False if the profile has counts but no block sizes; `err` then names `title`. */
bool instructions_known(const struct profile *profile, const char *title, struct error *err);
/* The sum over the function's listed blocks of count x instructions. */
uint64_t instructions_run(const struct header *header, const struct function *function);
#endif
