/* Which function of one profile is which of another, and the evidence that the passes of
 * match_functions() weigh. */
#ifndef MATCH_MATCHING_H
#define MATCH_MATCHING_H
#include "builds/builds.h"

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
  /* With little evidence, none of these is set. */
  bool other_code; /* As builds_differ() says, so a merge of the two would stop. */
  bool two_builds; /* That, or the build-ids differ. */
  bool unrelated;  /* So few functions share a name that these may be two programs. */
  bool one_build;  /* Many functions share a name, and nothing speaks of a second build. */
};

void matching_free(struct matching *matching);

/* "name", "common-name", "hash" or "similar"; NULL for MATCH_NONE. */
const char *match_kind_name(enum match_kind kind);

/* Whether a function of the old profile and one of the new have the same code, by their hashes and
 * numbers of blocks or, in fdata, by their offsets. */
enum code_verdict match_code_verdict(const struct matching *matching, const struct function *old,
                                     const struct function *new);
/* True if both headers name a build-id, and the same one. */
bool match_same_build_id(const struct matching *matching);

static inline bool match_is_unpaired(const struct matching *matching, enum side side,
                                     uint32_t function) {
  return matching->partners[side][function].function == NO_FUNCTION;
}

bool match_both_are(const struct matching *matching, enum profile_format format);

/* Of the callers that have partners: how many each function has, and how many they share. */
struct caller_counts {
  uint32_t known[SIDES], shared;
};

struct caller_counts match_count_callers(const struct matching *matching,
                                         const struct function *old, const struct function *new);

/* True if all paired callers of either call the other too, and there is one or no caller at all. */
bool match_same_callers(const struct matching *matching, const struct function *old,
                        const struct function *new);

/* Records a pair. Related names outrank `evidence` as its kind. */
void match_pair(struct matching *matching, uint32_t old, uint32_t new, enum match_kind evidence);
/* True if the two are the same code, called from the same paired functions. In one build nothing
 * less makes two names one function: a file was edited, or a symbol has an alias. */
bool match_is_copy(const struct matching *matching, uint32_t old, uint32_t new);
#endif
