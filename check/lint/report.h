/* What was found in one file, and what each release of BOLT makes of it. */
#ifndef CHECK_LINT_REPORT_H
#define CHECK_LINT_REPORT_H
#include "model/release.h"

/* A note concerns only some releases, and is no fault of the file. */
enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT };

struct finding {
  const char *code; /* A stable name for scripts: "repeated-fid". */
  enum severity severity;
  release_set rejected_by; /* These stop with an error. */
  release_set harmed;      /* These exit with 0, and lose counts. */
  bool merge_repairs;
  uint64_t line; /* 0 if it is about the whole file. */
  char *message;
  bool is_cut; /* Counts may be missing, so it is an error even for a release that reads it. */
};

struct stale_function {
  char *name, *reason;
  double share;
  bool is_missing;
};

/* From --binary. Shares are of the file's weight. */
struct binary_report {
  const struct binary *binary;
  char *build_id; /* The file's, or NULL. */
  double stale_share, missing_share, undecoded_share, mismatch_share;
  double bolt_stale_share; /* Of the functions that BOLT can optimise, as it reports it. */
  bool exceeds_limit;
  ARRAY(struct stale_function) functions; /* The heaviest, */
  size_t function_count;                  /* of so many. */
};

struct report {
  const char *path;
  bool is_stream; /* It can be read only once. */
  enum profile_format format;
  bool samples, xxh3;
  bool has_counts;
  bool is_refused;     /* By our own reader, so that no merge can repair it. */
  bool is_damaged;     /* It has an error, whichever release is to read it. */
  char *unreadable;    /* Why it could not be opened; then nothing else is known. */
  release_set writers; /* YAML: those that write just such keys. */
  ARRAY(struct finding) findings;
  unsigned counts[SEVERITY_COUNT];
  struct binary_report *binary; /* Or NULL. */
};

/* The message is what was found; the releases that reject the file are added to it. */
void report_add(struct report *report, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3);
/* Sorts and counts the findings. If `release` is not 0, what stands in its way is an error, and
 * nothing else is. */
void report_close(struct report *report, unsigned release);
void report_free(struct report *report);
const char *severity_name(enum severity severity);

enum outcome { OUTCOME_WHOLE, OUTCOME_PARTIAL, OUTCOME_REJECTED };

struct verdict {
  enum outcome outcome;
  const struct finding *obstacle; /* The first that BOLT meets, or NULL. */
  const struct finding *lasting;  /* The first obstacle that no merge removes, or NULL. */
  bool is_repairable;
  const char *caveat; /* A condition of OUTCOME_WHOLE that the file cannot show, or NULL. */
};

struct verdict report_verdict(const struct report *report, unsigned release);
/* As one word of a shell that no program takes for an option or a response file. */
void add_shell_operand(struct text *out, const char *path);
/* Adds the shell command that repairs the file for `release`. */
void report_add_repair(struct text *out, const struct report *report, unsigned release);
#endif
