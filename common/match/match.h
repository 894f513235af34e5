/* Pairs the functions of two profiles, of one build or of two. docs/matching.md has the rules.
 *
 * The result rests on names, code and who calls whom: never on fids, file order or the size of
 * counts. A pair is made only if it is clearly the best for both sides. */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H
#include "model/profile.h"

/* Indexes every array of two in this folder. */
enum side { OLD, NEW, SIDES };

enum match_kind { MATCH_NONE, MATCH_NAME, MATCH_COMMON_NAME, MATCH_HASH, MATCH_SIMILAR };

struct partner {
  uint32_t function; /* An index into the other side's functions, or NO_FUNCTION. */
  enum match_kind kind;
};

struct matching {
  const struct profile *profiles[SIDES];
  struct partner *partners[SIDES]; /* One for each function of that side. */
  bool hashes_comparable;          /* If not, the matching did without hashes. */
  /* With little evidence, neither is set. */
  bool two_builds; /* The build-ids differ, or the code of functions that share a name. */
  bool unrelated;  /* So few functions share a name that these may be two programs. */
  bool one_build;  /* Many functions share a name, and nothing speaks of a second build. */
};

/* Both profiles need call_graph_build(), and must outlive the matching. */
struct matching match_functions(const struct profile *old, const struct profile *new);
void matching_free(struct matching *matching);

/* "name", "common-name", "hash" or "similar"; NULL for MATCH_NONE. */
const char *match_kind_name(enum match_kind kind);

enum code_verdict { CODE_UNKNOWN, CODE_SAME, CODE_CHANGED };

/* Whether a function of the old profile and one of the new have the same code, by their hashes and
 * numbers of blocks or, in fdata, by their offsets. */
enum code_verdict match_code_verdict(const struct matching *matching, const struct function *old,
                                     const struct function *new);
/* True if both headers name a build-id, and the same one. */
bool match_same_build_id(const struct matching *matching);
#endif
