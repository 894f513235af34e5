/* Loads the two profiles, and sees that they can be compared. */
#ifndef DIFF_INPUTS_H
#define DIFF_INPUTS_H
#include "diff/compare/binaries.h"

/* Fills `profiles`, with their call graphs, and `binaries`; the caller frees them, after a failure
 * too. */
bool inputs_load(const struct settings *settings, struct profile *profiles[SIDES],
                 struct binaries *binaries, string_list *warnings, struct error *err);
#endif
