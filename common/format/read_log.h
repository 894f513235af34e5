/* What a reader noticed in one file, apart from its counts. */
#ifndef FORMAT_READ_LOG_H
#define FORMAT_READ_LOG_H
#include "base/names.h"
#include "base/text.h"
#include "model/schema.h"

/* Things that our readers forgive and BOLT may not. */
enum quirk {
  QUIRK_SKIPPED_LINE, /* A blank line or a comment, in a format of lines. */
  QUIRK_LEADING_BLANK,
  QUIRK_TAB,
  QUIRK_TRAILING_COMMENT,
  QUIRK_HEADER_ORDER,
  QUIRK_REPEATED_HEADER,
  QUIRK_BRANCH_AFTER_MEMORY,
  QUIRK_SECOND_DOCUMENT,
  QUIRK_NO_END_MARKER,
  QUIRK_PROBES_WITHOUT_TABLE,
  /* Pre-aggregated text. */
  QUIRK_TRAILING_BLANKS,      /* Two or more: fatal in every release. */
  QUIRK_HEX_PREFIX,           /* "0x": fatal in every release. */
  QUIRK_NEWER_RECORD,         /* r, T, R, S or E: fatal in 15 to 19, read by 22. */
  QUIRK_TRUNK_SPELLING,       /* -1, -2, -3, or mispredictions after T or R: fatal up to 22. */
  QUIRK_OBJECT_PREFIX,        /* "ID:ADDRESS": releases up to 22 ignore the ID. */
  QUIRK_SAMPLES_AND_BRANCHES, /* perf2bolt silently ignores one of the two. */
  QUIRK_COUNT,
};

/* Zero is an empty log that stops at the first fault. */
struct read_log {
  /* If set, it is given each fault, and the reader goes on wherever it can. */
  void (*on_fault)(void *context, uint64_t line, const char *reason);
  void *context;

  const char *file;
  uint64_t fault_count;
  /* The first line of each, or 0. */
  uint64_t quirk_lines[QUIRK_COUNT];
  uint64_t key_lines[KEY_COUNT];
  struct names unknown_keys;
  ARRAY(uint64_t) unknown_key_lines;
};

/* Forgets the last file. */
void read_log_start(struct read_log *log, const char *file);
void read_log_free(struct read_log *log);

/* Reports a fault. True if the reader should pass over it and go on; otherwise `err` has
 * "FILE:LINE: reason". */
bool read_log_fault(struct read_log *log, uint64_t line, struct error *err, const char *format, ...)
    PRINTF_LIKE(4);
void read_log_quirk(struct read_log *log, enum quirk quirk, uint64_t line);
void read_log_unknown_key(struct read_log *log, const char *name, size_t length, uint64_t line);

static inline void read_log_key(struct read_log *log, enum key key, uint64_t line) {
  if (__builtin_expect(!log->key_lines[key], 0))
    log->key_lines[key] = line;
}
#endif
