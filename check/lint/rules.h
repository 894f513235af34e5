/* What BOLT does about each thing that a reader noticed. */
#ifndef CHECK_LINT_RULES_H
#define CHECK_LINT_RULES_H
#include "check/lint/report.h"
#include "format/lint_log.h"

/* A quirk or a fault, as a reader gave it. */
struct remark {
  enum quirk quirk; /* For a fault its cause, or QUIRK_NONE. */
  bool is_fault;
  uint64_t line;
  char *detail;      /* Or NULL. */
  uint64_t unlisted; /* How many more of its kind follow. */
};

/* How many of this kind are worth listing for one file. */
unsigned rules_most_listed(enum quirk quirk);
/* Adds the finding. `log` is that of the whole file, whose format the report has. */
void rules_apply(struct report *report, const struct remark *remark, const struct lint_log *log);
#endif
