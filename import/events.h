/* Which of perf's event names mean one event, as merging has it: "cycles", "cycles:u:" and
 * "cpu_core/cycles/:" do. An empty name fits any. */
#ifndef IMPORT_EVENTS_H
#define IMPORT_EVENTS_H
#include "model/header.h"

/* The header of plain samples of `event`, from the file `source`. The caller frees it. */
struct header event_header(const char *event, const char *source);
bool events_are_same(const char *a, const char *b);

/* True for the events whose samples tell which data an instruction loaded. */
static inline bool event_samples_memory(const char *event) {
  return strstr(event, "mem-loads") != NULL;
}
#endif
