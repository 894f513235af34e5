/* Runs work on several threads and waits for it. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H
#include <stddef.h>

/* `wanted`, or all usable cores if it is 0; at most `jobs`, and at least 1. */
unsigned threads_for(unsigned wanted, size_t jobs);

/* Calls work(context, job, thread) once for each job below `jobs`, handing jobs out in rising
 * order. `thread` is below `threads`; the caller's own is 0. If the system grants fewer threads,
 * the rest do the work. */
void threads_run(unsigned threads, size_t jobs, void (*work)(void *, size_t, unsigned),
                 void *context);

/* The same for items too small to be a job each: calls work(context, first, end) for ranges that
 * cover those below `count`. A range has `least` items, and a thread is started only for a few. */
void threads_share(unsigned threads, size_t count, size_t least,
                   void (*work)(void *, size_t, size_t), void *context);
#endif
