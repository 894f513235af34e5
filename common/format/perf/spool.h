/* Lines or bytes put aside in a nameless temporary file, so that input from a pipe can be read out
 * of order in constant memory. Zero is an empty spool. Errors hold the reason only. */
#ifndef FORMAT_PERF_SPOOL_H
#define FORMAT_PERF_SPOOL_H
#include "base/text.h"
#include "io/input.h"

#include <stdio.h>

struct spool {
  FILE *file;
  uint64_t count; /* Of the lines not yet taken. */
  bool reading;
  struct text buffer;
};

bool spool_write(struct spool *spool, const void *bytes, size_t length, struct error *err);
/* Once all is written: the file, which stays the spool's. */
bool spool_descriptor(struct spool *spool, int *fd, struct error *err);

bool spool_put(struct spool *spool, struct line text, uint64_t line, struct error *err);
/* Once all is put, and while `count` is not 0: the next line, as input_next_line() gives one. */
bool spool_take(struct spool *spool, struct line *text, uint64_t *line, struct error *err);
void spool_free(struct spool *spool);
#endif
