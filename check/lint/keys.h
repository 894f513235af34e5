/* Checks the keys and the hashes of a YAML file by the schema table. */
#ifndef CHECK_LINT_KEYS_H
#define CHECK_LINT_KEYS_H
#include "check/lint/report.h"
#include "format/lint_log.h"

/* Adds findings, and sets the report's writers. `release` is the one asked about, or 0. */
void keys_lint(struct report *report, const struct lint_log *log, unsigned release);
/* For the header of a file that was read to its end. */
void keys_lint_hashes(struct report *report, const struct lint_log *log,
                      const struct header *header);
/* Those that stop at a key that they do not know. */
release_set keys_strict_releases(void);
#endif
