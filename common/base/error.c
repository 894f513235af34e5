#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *err, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  return false;
}

bool error_at(struct error *err, const char *file, uint64_t line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  return error_locate(err, file, line);
}

bool error_locate(struct error *err, const char *file, uint64_t line) {
  struct error reason = *err;
  if (line == 0)
    return error_set(err, "%s: %s", file, reason.message);
  return error_set(err, "%s:%" PRIu64 ": %s", file, line, reason.message);
}

bool error_from_errno(struct error *err, const char *file) {
  return error_set(err, "%s: %m", file);
}
