/* What became of the weight that --onto carried. */
#ifndef MERGE_CARRY_REPORT_H
#define MERGE_CARRY_REPORT_H
#include "base/names.h"
#include "base/text.h"

enum carry_outcome {
  OUTCOME_COPIED,
  OUTCOME_MATCHED,
  OUTCOME_ESTIMATED,
  OUTCOME_DROPPED,
  OUTCOMES
};

struct loss {
  const char *name, *reason;
  uint64_t weight;
};

/* Zero is empty. */
struct carry_report {
  uint64_t weights[OUTCOMES];
  struct names names;
  ARRAY(struct loss) losses; /* Numbered like the names. */
};

void carry_report_add(struct carry_report *report, enum carry_outcome outcome, uint64_t weight);
/* Counts a function's weight as dropped. `reason` outlives the report. */
void carry_report_drop(struct carry_report *report, const char *name, uint64_t weight,
                       const char *reason);
/* True if over nine tenths of the weight were dropped. */
bool carry_report_lost_nearly_all(const struct carry_report *report);
/* Adds "carried WHAT onto TARGET: ..." and the heaviest losses to `messages`. The report can then
 * only be freed. */
void carry_report_print(struct carry_report *report, const char *what, const char *target,
                        string_list *messages);
void carry_report_free(struct carry_report *report);
#endif
