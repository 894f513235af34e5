#include "io/sink.h"

#include "base/memory.h"
#include "io/words.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { PACKED_SIZE = 64 << 10, GZIP_PIECE = 1 << 30 };

struct sink {
  int fd, failure;
  z_stream *gzip;
  ZSTD_CCtx *zstd;
  char packed[PACKED_SIZE];
};

static void write_all(struct sink *sink, const char *bytes, size_t length) {
  while (length > 0 && !sink->failure) {
    ssize_t count = write(sink->fd, bytes, length);
    if (count >= 0) {
      bytes += count;
      length -= (size_t)count;
    } else if (errno == EAGAIN) {
      poll(&(struct pollfd){sink->fd, POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      sink->failure = errno;
    }
  }
}

static void write_zstd(struct sink *sink, const char *bytes, size_t length, bool last) {
  ZSTD_inBuffer in = {bytes, length, 0};
  for (size_t pending = 1; !sink->failure && (last ? pending > 0 : in.pos < in.size);) {
    ZSTD_outBuffer out = {sink->packed, PACKED_SIZE, 0};
    pending = ZSTD_compressStream2(sink->zstd, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(pending))
      sink->failure = ENOMEM;
    write_all(sink, sink->packed, out.pos);
  }
}

static void write_gzip(struct sink *sink, const char *bytes, size_t length, bool last) {
  z_stream *stream = sink->gzip;
  stream->next_in = (Bytef *)bytes;
  do {
    stream->avail_in = (uInt)MIN(length, GZIP_PIECE);
    length -= stream->avail_in;
    stream->next_out = (Bytef *)sink->packed;
    stream->avail_out = PACKED_SIZE;
    deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
    length += stream->avail_in;
    write_all(sink, sink->packed, PACKED_SIZE - stream->avail_out);
  } while ((stream->avail_out == 0 || length > 0) && !sink->failure);
}

/* NULL ends the compressed stream. */
static ssize_t write_through_codec(void *cookie, const char *bytes, size_t length) {
  struct sink *sink = cookie;
  bool last = !bytes;
  if (sink->zstd)
    write_zstd(sink, bytes, length, last);
  else if (sink->gzip)
    write_gzip(sink, bytes, length, last);
  else
    write_all(sink, bytes, length);
  return sink->failure ? 0 : (ssize_t)length;
}

static int close_sink(void *cookie) {
  struct sink *sink = cookie;
  write_through_codec(sink, NULL, 0);
  int failure = sink->failure;
  if (sink->gzip)
    deflateEnd(sink->gzip);
  free(sink->gzip);
  ZSTD_freeCCtx(sink->zstd);
  free(sink);
  return (errno = failure) ? EOF : 0;
}

FILE *sink_open(int fd, const char *name, bool gzip) {
  struct sink *sink = allocate(1, sizeof *sink);
  sink->fd = fd;
  struct line path = {name, strlen(name)};
  if (line_ends_with(path, ".zst")) {
    sink->zstd = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1);
  } else if (gzip || line_ends_with(path, ".gz")) {
    sink->gzip = allocate(1, sizeof *sink->gzip);
    if (deflateInit2(sink->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      out_of_memory();
  }
  return allocated(fopencookie(
      sink, "w", (cookie_io_functions_t){.write = write_through_codec, .close = close_sink}));
}
