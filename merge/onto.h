/* --onto: carries the sums of other builds over to the target's. docs/fleets.md has the rules. */
#ifndef MERGE_ONTO_H
#define MERGE_ONTO_H
#include "merge/builds.h"

/* Makes the merged profile, and adds a report of what became of the weight to `messages`. */
struct profile *onto_finish(struct builds *builds, const string_list *sum_keys,
                            string_list *messages, struct error *err);
#endif
