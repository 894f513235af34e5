#include "format/read_log.h"

#include <stdarg.h>
#include <stdio.h>

void read_log_start(struct read_log *log, const char *file) {
  read_log_free(log);
  *log = (struct read_log){.on_fault = log->on_fault, .context = log->context, .file = file};
}

void read_log_free(struct read_log *log) {
  names_free(&log->unknown_keys);
  free(log->unknown_key_lines.items);
  memset(&log->unknown_key_lines, 0, sizeof log->unknown_key_lines);
}

bool read_log_fault(struct read_log *log, uint64_t line, struct error *err, const char *format,
                    ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  log->fault_count++;
  if (!log->on_fault)
    return error_locate(err, log->file, line);
  log->on_fault(log->context, line, err->message);
  return true;
}

void read_log_quirk(struct read_log *log, enum quirk quirk, uint64_t line) {
  if (!log->quirk_lines[quirk])
    log->quirk_lines[quirk] = line;
}

void read_log_unknown_key(struct read_log *log, const char *name, size_t length, uint64_t line) {
  if (names_intern(&log->unknown_keys, name, length) == log->unknown_key_lines.count)
    *ARRAY_PUSH(log->unknown_key_lines) = line;
}
