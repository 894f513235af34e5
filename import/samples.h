/* Counts the samples of a recording. Errors hold the reason only. */
#ifndef IMPORT_SAMPLES_H
#define IMPORT_SAMPLES_H
#include "import/recording.h"

/* A sample without an address stays open, since a call chain and a branch stack may follow it. */
bool samples_add(struct recording *recording, const struct perf_head *head, uint64_t line,
                 struct error *err);
/* Takes a trimmed line for which perf_continues_sample() holds. */
bool samples_continue(struct recording *recording, struct line text, struct error *err);
/* Counts the open sample, if there is one. Comes before any other line, and at the end. */
void samples_close(struct recording *recording);

/* Takes a line of the section MEM. */
bool samples_add_memory(struct recording *recording, const struct perf_head *head,
                        struct error *err);

/* The fast path for plain samples. Consumes lines of `in`, up to `most` bytes, while they are
 * "PID EVENT: IP" with the event of the last sample and a process that has the binary. Returns how
 * many bytes it took. */
size_t samples_add_alike(struct recording *recording, struct input *in, uint64_t most);
#endif
