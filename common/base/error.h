/* A failing function fills a `struct error` and returns false or NULL; only a main prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

struct error {
  char message[4096];
};

/* Each of these returns false, so that a caller can return its result. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Sets "FILE:LINE: reason", or "FILE: reason" if `line` is 0. */
bool error_at(struct error *err, const char *file, uint64_t line, const char *format, ...)
    PRINTF_LIKE(4);
/* Puts "FILE:LINE: " before the reason that `err` already holds. */
bool error_locate(struct error *err, const char *file, uint64_t line);
/* Sets "FILE: " and the text of errno. */
bool error_from_errno(struct error *err, const char *file);
#endif
