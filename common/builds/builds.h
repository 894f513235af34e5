/* The one rule that tells two builds of a program apart from their profiles alone.
 *
 * It looks for contradictions, and with too little evidence it says "unknown": a false alarm would
 * stop a good merge. docs/merging.md describes the evidence; builds/census.h applies it to a fleet.
 */
#ifndef BUILDS_BUILDS_H
#define BUILDS_BUILDS_H
#include "builds/signature.h"

/* Whether two functions, of any names, have the same code. Hashes prove it, where both headers mean
 * the same by them (`hashes_comparable`). fdata's offsets only make it likely: in one build of a
 * large program a few functions may look changed, so ask builds_differ() too. */
enum code_verdict builds_compare_functions(const struct header *a_header, const struct function *a,
                                           const struct header *b_header, const struct function *b,
                                           bool hashes_comparable);

/* True if the functions of the two profiles show two builds, so that a merge would stop. */
bool builds_differ(const struct profile *a, const struct profile *b);
#endif
