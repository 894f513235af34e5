/* --for-bolt: fits a finished profile to what one release of BOLT reads. */
#ifndef MERGE_FOR_BOLT_H
#define MERGE_FOR_BOLT_H
#include "model/profile.h"

/* Drops what `release` cannot read, and adds a message for each kind of thing dropped. Fails if
 * the release would refuse the result anyway, or load it to no use. */
bool for_bolt(struct profile *profile, unsigned release, string_list *messages, struct error *err);
#endif
