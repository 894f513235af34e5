/* Writes bytes to a descriptor, compressing them on request. Private to io/. */
#ifndef IO_SINK_H
#define IO_SINK_H
#include <stdbool.h>
#include <stddef.h>

struct sink;

/* The ending of `name` picks the compression; without one, `gzip` does. The caller keeps `fd`. */
struct sink *sink_new(int fd, const char *name, bool gzip);
/* False after the first failure. */
bool sink_write(struct sink *sink, const char *bytes, size_t length);
/* Ends the compressed stream and releases the sink. Returns the errno of the first failure, or 0.
 */
int sink_close(struct sink *sink);
#endif
