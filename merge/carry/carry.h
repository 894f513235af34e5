/* Carries a profile from the binary that it was recorded on to another build. */
#ifndef MERGE_CARRY_CARRY_H
#define MERGE_CARRY_CARRY_H
#include "binary/binary.h"
#include "merge/carry/report.h"
#include "model/builder.h"

struct carry_target {
  const struct binary *binary;
  const struct profile *own; /* The inputs of the target's own build, or NULL. */
  unsigned threads;
};

/* Adds to `builder` records that fit the target. `profile` is fdata of `binary`. Both profiles are
 * as profile_to_fdata() gives them. */
void carry_profile(const struct profile *profile, const struct binary *binary,
                   const struct carry_target *target, struct builder *builder,
                   struct carry_report *report);
#endif
