/* Pairs the functions of two profiles, of one build or of two. docs/matching.md has the rules.
 *
 * The result rests on names, code and who calls whom: never on fids, file order or the size of
 * counts. A pair is made only if it is clearly the best for both sides. */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H
#include "match/matching.h"

/* Both profiles need their call graphs, and must outlive the matching. */
struct matching match_functions(const struct profile *old, const struct profile *new);
#endif
