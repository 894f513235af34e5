/* Output that appears whole or not at all.
 *
 * A regular file is written aside and takes its name, once it is on the disk, in output_commit();
 * until then, and after any failure, the old file is as it was. Devices and pipes are written
 * through, and a symbolic link keeps pointing where it did. A name that ends in ".gz" or ".zst" is
 * compressed. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H
#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/stat.h>

struct output;

/* NULL and "-" are standard output. */
struct output *output_open(const char *path, struct error *err);
/* The same for a format that is always compressed: with gzip, unless the name asks for zstd. */
struct output *output_open_compressed(const char *path, struct error *err);
/* Write here without checking: output_commit() reports the first failure. */
FILE *output_stream(struct output *output);
/* True if the output goes to a terminal that takes colour. */
bool output_uses_colour(const struct output *output);
/* What the file `path` is now, for output_expect(); zero if there is none. */
struct stat output_status(const char *path);
/* For an output that was read first. Makes the commit fail if the file is no longer as `status`
 * found it, since replacing it would lose what another process has added. */
void output_expect(struct output *output, const struct stat *status);
/* Releases `output`. */
bool output_commit(struct output *output, struct error *err);

/* Adds the text of item number `item`. Threads call it at once. */
typedef void item_printer(const void *context, size_t item, struct text *text);
/* Writes the items below `count` in order. Each of up to `threads` threads prints `batch` of them
 * at a time. */
void output_items(FILE *stream, item_printer *print, const void *context, size_t count,
                  size_t batch, unsigned threads);

/* For writers that build text in memory: moves it to `stream` once there is a block of it. */
void output_drain(FILE *stream, struct text *text);
/* Moves the rest, and frees the text. */
void output_drain_all(FILE *stream, struct text *text);
#endif
