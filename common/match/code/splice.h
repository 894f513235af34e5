/* Builds the bodies of two paired functions so that they cover the same source code. */
#ifndef MATCH_CODE_SPLICE_H
#define MATCH_CODE_SPLICE_H
#include "match/code/binary_matching.h"
#include "match/code/body.h"

/* Fills `bodies`, which are zero, for two functions that have graphs and are no fragments. `seen`
 * may be NULL. */
void splice_bodies(const struct binary_matching *matching, const uint32_t functions[SIDES],
                   const indirect_call_list *seen, struct body bodies[SIDES]);
#endif
