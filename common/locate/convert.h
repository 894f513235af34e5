/* Rewrites a profile with what only its binary can tell. Each returns a new profile, for
 * profile_free(). `threads` 0 means all cores. */
#ifndef LOCATE_CONVERT_H
#define LOCATE_CONVERT_H
#include "binary/binary.h"

/* fdata or YAML as fdata in which each function has one name, the binary's own, so that the counts
 * of aliases add up. Records of fdata are all kept, those of missing functions under their old
 * names. Functions of YAML that do not fit have no offsets, and are left out. */
struct profile *profile_to_fdata(const struct profile *profile, const struct binary *binary,
                                 unsigned threads);
#endif
