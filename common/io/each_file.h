/* Runs a job for each of many files, on threads, with the outcome that one thread would give. */
#ifndef IO_EACH_FILE_H
#define IO_EACH_FILE_H
#include "base/text.h"
#include "base/threads.h"

/* `thread` is below the number of threads, and names state that only this job uses now. */
typedef bool file_job(void *context, size_t position, unsigned thread, string_list *warnings,
                      struct error *err);

/* Starts the jobs in order, and no more once one has failed. `err` is then that of the first in
 * order that failed. `warnings` gets those of the jobs up to that one, in order. */
bool each_file(size_t count, unsigned threads, file_job *job, void *context, string_list *warnings,
               struct error *err);
#endif
