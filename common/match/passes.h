/* What the passes of match_functions() share. Private to compare/. */
#ifndef MATCH_PASSES_H
#define MATCH_PASSES_H
#include "match/match.h"

static inline bool match_is_open(const struct matching *matching, enum side side,
                                 uint32_t function) {
  return matching->partners[side][function].function == NO_FUNCTION;
}

bool match_both_are(const struct matching *matching, enum profile_format format);
/* True if both headers name a build-id, and not the same one. */
bool match_other_build_id(const struct matching *matching);

/* Of the callers that have partners: how many each function has, and how many they share. */
struct caller_tally {
  uint32_t known[SIDES], shared;
};

struct caller_tally match_tally_callers(const struct matching *matching, const struct function *old,
                                        const struct function *new);

/* True if all paired callers of either call the other too, and there is one or no caller at all. */
bool match_same_callers(const struct matching *matching, const struct function *old,
                        const struct function *new);

/* Records a pair. Related names outrank `evidence` as its kind. */
void match_pair(struct matching *matching, uint32_t old, uint32_t new, enum match_kind evidence);
/* True if the two are the same code, called from the same paired functions. In one build nothing
 * less makes two names one function: a file was edited, or a symbol has an alias. */
bool match_is_copy(const struct matching *matching, uint32_t old, uint32_t new);
/* Pairs open functions that are alike in code, neighbours and name. */
void match_similar(struct matching *matching);
#endif
