/* Adds up functions of one profile that turn out to be the same. */
#ifndef MODEL_FOLD_H
#define MODEL_FOLD_H
#include "model/profile.h"

/* Moves the counts of each function `f`, and the calls to it, to the function `into[f]`, which must
 * have the same code and stay itself. Functions that moved are gone afterwards. */
void profile_fold_functions(struct profile *profile, const uint32_t *into);
#endif
