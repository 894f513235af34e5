/* Takes functions out of a profile of blocks. */
#ifndef MODEL_TRIM_H
#define MODEL_TRIM_H
#include "model/profile.h"

/* Keeps the functions marked in `kept`. Calls to the others go to the unknown callee, and fold into
 * one at each site. The caller measures the profile again. */
void profile_trim_functions(struct profile *profile, const bool *kept);
#endif
