/* What a reader noticed in one file, apart from its counts. */
#ifndef FORMAT_LINT_LOG_H
#define FORMAT_LINT_LOG_H
#include "base/names.h"
#include "base/text.h"
#include "model/schema.h"

/* Things that our readers and BOLT's take differently. check/lint/rules.c says what BOLT does. */
enum quirk {
  QUIRK_NONE,
  QUIRK_SKIPPED_LINE, /* A blank line or a comment, in a format of lines. */
  QUIRK_LEADING_BLANK,
  QUIRK_TAB,
  QUIRK_TRAILING_COMMENT,
  QUIRK_HEADER_ORDER,
  QUIRK_REPEATED_HEADER,
  QUIRK_BRANCH_AFTER_MEMORY,
  QUIRK_HEADER_SPACING,
  QUIRK_ALIAS_COUNT, /* "(*N)" after a name in fdata. */
  QUIRK_MORE_MISPREDICTIONS,
  /* YAML. */
  QUIRK_LOOSE_START, /* The first line is not exactly "---". */
  QUIRK_LOOSE_VALUE, /* A spelling that LLVM's parser does not know. */
  QUIRK_COMMA_IN_EVENTS,
  QUIRK_SECOND_DOCUMENT,
  QUIRK_NO_END_MARKER,
  QUIRK_PROBES_WITHOUT_TABLE,
  /* YAML, looked for only if the log has `on_quirk`. */
  QUIRK_REPEATED_NAME,
  QUIRK_REPEATED_FID,
  QUIRK_ZERO_FID,
  QUIRK_NO_PROFILE_MARKER,
  QUIRK_REPEATED_BLOCK,
  QUIRK_BLOCK_BEYOND,
  QUIRK_SUCCESSOR_BEYOND,
  QUIRK_NOT_DEPTH_FIRST,
  QUIRK_COUNTS_OF_OTHER_KIND,
  /* Causes of faults that are not fatal in every release. */
  QUIRK_STRAY_LINE,
  QUIRK_NEGATIVE_COUNT,
  QUIRK_REPEATED_KEY, /* Without loss of a count. */
  QUIRK_OVERWRITTEN_KEY,
  QUIRK_BROKEN_PROBES,
  /* Pre-aggregated text. */
  QUIRK_TRAILING_BLANKS,      /* Two or more: fatal in every release. */
  QUIRK_HEX_PREFIX,           /* "0x": fatal in every release. */
  QUIRK_NEWER_RECORD,         /* r, T, R, S or E: fatal in 15 to 19, read by 22. */
  QUIRK_TRUNK_SPELLING,       /* -1, -2, -3; T or R with mispredictions; B without. */
  QUIRK_OBJECT_PREFIX,        /* "ID:ADDRESS": releases up to 22 ignore the ID. */
  QUIRK_SAMPLES_AND_BRANCHES, /* perf2bolt silently ignores one of the two. */
  QUIRK_COUNT,
};

enum { LINT_LOG_MOST_FAULTS = 1000 };

struct key_place {
  enum level level;
  uint64_t line;
};

/* Zero is an empty log that stops at the first fault. */
struct lint_log {
  /* If set, it is given each fault, and the reader goes on wherever it can, for up to
   * LINT_LOG_MOST_FAULTS of them. */
  void (*on_fault)(void *context, uint64_t line, const char *reason);
  /* If set, it is given each quirk. `detail` is a sentence about it, or NULL. */
  void (*on_quirk)(void *context, uint64_t line, enum quirk quirk, const char *detail);
  void *context;

  const char *file;
  uint64_t fault_count;
  enum quirk cause; /* Of the next fault; `on_fault` may read it. */
  /* fdata: the first record, and the last one that follows a line without a record. The second may
   * be a later record, too. */
  uint64_t first_record_line, late_record_line;
  /* The first line of each, or 0. */
  uint64_t quirk_lines[QUIRK_COUNT];
  uint64_t key_lines[KEY_COUNT];
  struct names unknown_keys;
  ARRAY(struct key_place) unknown_key_places; /* The first of each. */
};

/* Forgets the last file. */
void lint_log_start(struct lint_log *log, const char *file);
void lint_log_free(struct lint_log *log);

/* Reports a fault. True if the reader should pass over it and go on; otherwise `err` has
 * "FILE:LINE: reason". */
bool lint_log_fault(struct lint_log *log, uint64_t line, struct error *err, const char *format, ...)
    PRINTF_LIKE(4);
void lint_log_quirk(struct lint_log *log, enum quirk quirk, uint64_t line);
/* The same, with a sentence about it. */
void lint_log_describe(struct lint_log *log, enum quirk quirk, uint64_t line, const char *format,
                       ...) PRINTF_LIKE(4);
void lint_log_unknown_key(struct lint_log *log, const char *name, struct key_place place);

static inline void lint_log_key(struct lint_log *log, enum key key, uint64_t line) {
  if (__builtin_expect(!log->key_lines[key], 0))
    log->key_lines[key] = line;
}
#endif
