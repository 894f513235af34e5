/* Turns instructions into features that last from build to build. */
#ifndef MATCH_CODE_FEATURES_H
#define MATCH_CODE_FEATURES_H
#include "match/code/bags.h"
#include "match/code/binary_matching.h"
#include "match/code/units.h"

/* Adds one bag for each unit, and sets the units' decisions. If `eligible` is given, the bags of
 * the other units are empty. `seen` may be NULL. */
void describe_units(const struct binary_matching *matching, enum side side, struct units *units,
                    const bool *eligible, const indirect_call_list *seen, struct bags *bags);

/* Appends a key for each instruction that matters in a function and its fragments: of its opcode,
 * its constants and what it refers to. If `blocks` is given, only for those of the function's own
 * that it marks. */
void describe_function(const struct binary_matching *matching, enum side side, uint32_t function,
                       const bool *blocks, key_list *keys);
#endif
