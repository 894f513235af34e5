/* Pairs the functions of two binaries, by their names, their code and their callers. */
#ifndef MATCH_CODE_FUNCTIONS_H
#define MATCH_CODE_FUNCTIONS_H
#include "match/code/binary_matching.h"

/* All functions pair by name. Only the old ones marked in `wanted` are worth decoding to find a
 * partner of another name. Both binaries come from binary_open_code(). They and `wanted` outlive
 * the result. */
struct binary_matching match_binaries(const struct binary *old, const struct binary *new,
                                      const bool *wanted, unsigned threads);
void binary_matching_free(struct binary_matching *matching);

/* True if every branch, call and return of the two lies at the same offset and decides alike, so
 * that the records of one are right for the other. Constants and registers may differ. */
bool same_control_flow(const struct cfg *old, const struct cfg *new);
#endif
