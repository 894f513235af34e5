/* Counts the samples of a recording. Errors hold the reason only. */
#ifndef IMPORT_SAMPLES_H
#define IMPORT_SAMPLES_H
#include "import/recording.h"

/* A sample without an address stays open, since a call chain and a branch stack may follow it. */
bool samples_add(struct recording *recording, const struct perf_head *head, uint64_t line,
                 struct error *err);
/* Takes a trimmed line for which perf_continues_sample() holds. */
bool samples_continue(struct recording *recording, struct line text, struct error *err);
/* Counts the open sample, if there is one. Comes before any other line. */
void samples_close(struct recording *recording);
/* Comes at the end of the recording. This error has its file and line. */
bool samples_finish(struct recording *recording, struct error *err);

/* Takes a line of the section MEM. */
bool samples_add_memory(struct recording *recording, const struct perf_head *head,
                        struct error *err);

/* The fast path. Consumes lines of `in`, up to `most` bytes, while their process has the binary and
 * they are "PID EVENT: IP" or "PID BRANCH...", like the last sample. Returns the bytes taken. */
size_t samples_add_alike(struct recording *recording, struct input *in, uint64_t most);
#endif
