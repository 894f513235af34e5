/* The bytes of a file, a pipe or standard input, decompressed if they are gzip or zstd. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H
#include "base/error.h"

#include <stddef.h>

struct source;

/* One source serves many files in turn, and keeps its buffers between them. */
struct source *source_new(void);
void source_free(struct source *source);

/* "-" is standard input. Errors from a source hold the reason only, without the file's name. */
bool source_open(struct source *source, const char *path, bool repetitive, struct error *err);
/* The size of a regular file that is not compressed, or else 0. Known after the first read. */
uint64_t source_plain_size(const struct source *source);
/* Opens the bytes from `start` to `end` of such a file, which stays open meanwhile. `source` is
 * new. */
void source_open_range(struct source *source, const struct source *whole, uint64_t start,
                       uint64_t end);
/* Reads up to `room` bytes, at least 8; `*got` is 0 only at the end. */
bool source_read(struct source *source, char *out, size_t room, size_t *got, struct error *err);
/* Known after the first read. */
bool source_is_compressed(const struct source *source);
/* After the first read: the descriptor if pread() on it gives the same bytes, otherwise -1. */
int source_whole_file(const struct source *source);
void source_close(struct source *source);
#endif
