/* --keep: trims a profile to its hottest functions. */
#ifndef MERGE_KEEP_H
#define MERGE_KEEP_H
#include "model/profile.h"

/* Keeps the fewest functions that hold `percent` of the weight, each with the entry count that it
 * had. Adds a line that says what was kept to `messages`. Fails for pre-aggregated text. */
bool keep_hottest(struct profile *profile, double percent, string_list *messages,
                  struct error *err);
#endif
