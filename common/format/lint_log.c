#include "format/lint_log.h"

#include <stdarg.h>
#include <stdio.h>

void lint_log_start(struct lint_log *log, const char *file) {
  lint_log_free(log);
  *log = (struct lint_log){log->on_fault, log->on_quirk, log->context, file};
}

void lint_log_free(struct lint_log *log) {
  names_free(&log->unknown_keys);
  free(log->unknown_key_places.items);
  memset(&log->unknown_key_places, 0, sizeof log->unknown_key_places);
}

bool lint_log_fault(struct lint_log *log, uint64_t line, struct error *err, const char *format,
                    ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(err, format, arguments);
  va_end(arguments);
  log->fault_count++;
  if (!log->on_fault)
    return error_locate(err, log->file, line);
  log->on_fault(log->context, line, err->message);
  log->cause = QUIRK_NONE;
  return log->fault_count < LINT_LOG_MOST_FAULTS ||
         error_at(err, log->file, line, "reading stops here, at the limit of %d faults",
                  LINT_LOG_MOST_FAULTS);
}

static void note(struct lint_log *log, enum quirk quirk, uint64_t line, const char *detail) {
  if (!log->quirk_lines[quirk])
    log->quirk_lines[quirk] = line;
  if (log->on_quirk)
    log->on_quirk(log->context, line, quirk, detail);
}

void lint_log_quirk(struct lint_log *log, enum quirk quirk, uint64_t line) {
  note(log, quirk, line, NULL);
}

void lint_log_describe(struct lint_log *log, enum quirk quirk, uint64_t line, const char *format,
                       ...) {
  char detail[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
  note(log, quirk, line, detail);
}

void lint_log_unknown_key(struct lint_log *log, const char *name, struct key_place place) {
  if (names_intern_string(&log->unknown_keys, name) == log->unknown_key_places.count)
    *ARRAY_PUSH(log->unknown_key_places) = place;
}
