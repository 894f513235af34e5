/* A failing function fills a `struct error` and returns false or NULL; only a main prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

enum error_kind {
  ERROR_CONTENT, /* What was given is wrong: a damaged file, a bad option. */
  ERROR_ACCESS,  /* This one file cannot be opened: it is missing, or forbidden. */
  ERROR_SYSTEM,  /* The machine failed, as when descriptors run out. The file may be sound. */
};

struct error {
  enum error_kind kind;
  uint64_t line;      /* The line that `message` names, or 0. */
  unsigned reason_at; /* Where the reason starts in `message`, after "FILE:LINE: ". */
  char message[4096];
};

/* Each of these returns false, so that a caller can return its result. The kind is ERROR_CONTENT
 * unless errno gives it. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2);
bool error_set_list(struct error *err, const char *format, va_list arguments);
/* Sets "FILE:LINE: reason", or "FILE: reason" if `line` is 0. */
bool error_at(struct error *err, const char *file, uint64_t line, const char *format, ...)
    PRINTF_LIKE(4);
/* Puts "FILE:LINE: " before the reason that `err` already holds. */
bool error_locate(struct error *err, const char *file, uint64_t line);
/* Sets the text of errno, after "FILE: " unless `file` is NULL. */
bool error_from_errno(struct error *err, const char *file);
#endif
