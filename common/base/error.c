#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool error_set_list(struct error *err, const char *format, va_list arguments) {
  err->kind = ERROR_CONTENT;
  err->line = 0;
  err->reason_at = 0;
  vsnprintf(err->message, sizeof err->message, format, arguments);
  return false;
}

bool error_set(struct error *err, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(err, format, arguments);
  va_end(arguments);
  return false;
}

bool error_at(struct error *err, const char *file, uint64_t line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(err, format, arguments);
  va_end(arguments);
  return error_locate(err, file, line);
}

bool error_locate(struct error *err, const char *file, uint64_t line) {
  struct error reason = *err;
  if (line == 0)
    error_set(err, "%s: ", file);
  else
    error_set(err, "%s:%" PRIu64 ": ", file, line);
  err->kind = reason.kind;
  err->line = line;
  err->reason_at = (unsigned)strlen(err->message);
  size_t room = sizeof err->message - err->reason_at;
  snprintf(err->message + err->reason_at, room, "%.*s", (int)room - 1, reason.message);
  return false;
}

bool error_from_errno(struct error *err, const char *file) {
  bool of_the_file = errno == ENOENT || errno == EACCES || errno == EPERM || errno == ELOOP ||
                     errno == EISDIR || errno == ENOTDIR || errno == ENAMETOOLONG;
  error_set(err, "%m");
  err->kind = of_the_file ? ERROR_ACCESS : ERROR_SYSTEM;
  return file && error_locate(err, file, 0);
}
