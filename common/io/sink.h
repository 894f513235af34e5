/* A stream that writes to a descriptor, and compresses on request. Private to io/. */
#ifndef IO_SINK_H
#define IO_SINK_H
#include <stdbool.h>
#include <stdio.h>

/* The ending of `name` picks the compression; without one, `gzip` does. The caller keeps `fd`.
 * fclose() fails, with the errno of the first failure, if any write has failed. */
FILE *sink_open(int fd, const char *name, bool gzip);
#endif
