#include "io/source.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { PACKED_SIZE = 64 << 10, MAGIC_SIZE = 4 };

/* What unpacks to more than `free_size` plus `ratio` times its size is a bomb. Real profiles shrink
 * 10 to 50 times. The samples of an idle host are nearly all one line, and shrink far more. */
struct unpack_limit {
  uint64_t free_size;
  unsigned ratio;
};
static const struct unpack_limit profile_limit = {32 << 20, 250}, samples_limit = {256 << 20, 2000};

enum codec { CODEC_UNKNOWN, CODEC_PLAIN, CODEC_GZIP, CODEC_ZSTD };

struct source {
  int fd;
  enum codec codec;
  struct unpack_limit limit;
  bool is_range; /* Then `fd` is borrowed, and the range goes from `consumed` to `promised`. */
  bool file_ended, inside_frame;
  uint64_t promised, consumed, produced; /* `promised` is a regular file's size when opened. */
  char *packed;
  size_t packed_at, packed_end;
  z_stream *gzip;
  ZSTD_DCtx *zstd;
};

struct source *source_new(void) {
  struct source *source = allocate(1, sizeof *source);
  source->fd = -1;
  source->packed = reallocate(NULL, PACKED_SIZE, 1);
  return source;
}

void source_free(struct source *source) {
  if (!source)
    return;
  source_close(source);
  if (source->gzip)
    inflateEnd(source->gzip);
  free(source->gzip);
  ZSTD_freeDCtx(source->zstd);
  free(source->packed);
  free(source);
}

bool source_open(struct source *source, const char *path, bool repetitive, struct error *err) {
  source_close(source);
  bool standard = strcmp(path, "-") == 0;
  int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  *source =
      (struct source){fd, .packed = source->packed, .gzip = source->gzip, .zstd = source->zstd};
  source->limit = repetitive ? samples_limit : profile_limit;
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0)
    return error_from_errno(err, NULL);
  if (S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    return error_from_errno(err, NULL);
  }
  if (S_ISREG(status.st_mode) && !standard)
    source->promised = (uint64_t)status.st_size;
  return true;
}

uint64_t source_plain_size(const struct source *source) {
  return source->codec == CODEC_PLAIN ? source->promised : 0;
}

void source_open_range(struct source *source, const struct source *whole, uint64_t start,
                       uint64_t end) {
  *source = (struct source){whole->fd,       CODEC_PLAIN,       .is_range = true,
                            .promised = end, .consumed = start, .packed = source->packed};
}

void source_close(struct source *source) {
  if (source->fd >= 0 && !source->is_range)
    close(source->fd);
  source->fd = -1;
}

int source_whole_file(const struct source *source) {
  bool from_start = lseek(source->fd, 0, SEEK_CUR) == (off_t)source->consumed;
  return from_start && source->codec == CODEC_PLAIN ? source->fd : -1;
}

bool source_is_compressed(const struct source *source) {
  return source->codec > CODEC_PLAIN;
}

static bool read_file(struct source *source, char *out, size_t room, size_t *got,
                      struct error *err) {
  *got = 0;
  if (source->file_ended)
    return true;
  ssize_t count;
  while ((count = source->is_range
                      ? pread(source->fd, out, MIN(room, source->promised - source->consumed),
                              (off_t)source->consumed)
                      : read(source->fd, out, room)) < 0) {
    if (errno == EAGAIN)
      poll(&(struct pollfd){source->fd, POLLIN}, 1, -1);
    else if (errno != EINTR)
      return error_from_errno(err, NULL);
  }
  *got = (size_t)count;
  source->consumed += *got;
  /* A short read that reaches the known size is the end: that saves a call for each file. */
  source->file_ended = count == 0 || (*got < room && source->consumed == source->promised);
  if (count == 0 && source->consumed < source->promised)
    return error_set(err, "the file shrank while it was read");
  return true;
}

static enum codec codec_of(const char *start, size_t length) {
  if (length >= 2 && memcmp(start, "\x1f\x8b", 2) == 0)
    return CODEC_GZIP;
  uint32_t magic = 0;
  if (length >= MAGIC_SIZE)
    memcpy(&magic, start, MAGIC_SIZE);
  bool skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return magic == ZSTD_MAGICNUMBER || skippable ? CODEC_ZSTD : CODEC_PLAIN;
}

static void start_codec(struct source *source) {
  if (source->codec == CODEC_ZSTD) {
    if (!source->zstd)
      source->zstd = allocated(ZSTD_createDCtx());
    ZSTD_DCtx_reset(source->zstd, ZSTD_reset_session_only);
  } else if (!source->gzip) {
    source->gzip = allocate(1, sizeof *source->gzip);
    if (inflateInit2(source->gzip, MAX_WBITS + 16) != Z_OK)
      out_of_memory();
  }
}

static bool step_gzip(struct source *source, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
                      struct error *err) {
  z_stream *stream = source->gzip;
  if (!source->inside_frame)
    inflateReset(stream);
  stream->next_in = (Bytef *)in->src + in->pos;
  stream->avail_in = (uInt)(in->size - in->pos);
  stream->next_out = out->dst;
  stream->avail_out = (uInt)out->size;
  int status = inflate(stream, Z_NO_FLUSH);
  if (status == Z_MEM_ERROR)
    out_of_memory();
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
    return error_set(err, "the gzip data is damaged: %s", stream->msg ? stream->msg : "no detail");
  in->pos = in->size - stream->avail_in;
  out->pos = out->size - stream->avail_out;
  source->inside_frame = status != Z_STREAM_END;
  return true;
}

static bool step_zstd(struct source *source, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
                      struct error *err) {
  size_t status = ZSTD_decompressStream(source->zstd, out, in);
  if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
    out_of_memory();
  if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
    return error_set(err, "the zstd window is above the limit of 128 MiB; pipe the file through "
                          "'zstd -dc --long=31'");
  if (ZSTD_isError(status))
    return error_set(err, "the zstd data is damaged: %s", ZSTD_getErrorName(status));
  source->inside_frame = status != 0;
  return true;
}

static bool decompress(struct source *source, char *bytes, size_t room, size_t *got,
                       struct error *err) {
  ZSTD_outBuffer out = {bytes, room, 0};
  bool gzip = source->codec == CODEC_GZIP;
  while (out.pos == 0) {
    if (source->packed_at == source->packed_end) {
      source->packed_at = 0;
      if (!read_file(source, source->packed, PACKED_SIZE, &source->packed_end, err))
        return false;
    }
    bool dry = source->packed_end == 0;
    if (dry && !source->inside_frame)
      break;
    ZSTD_inBuffer in = {source->packed, source->packed_end, source->packed_at};
    if (!(gzip ? step_gzip : step_zstd)(source, &in, &out, err))
      return false;
    source->packed_at = in.pos;
    if (dry && out.pos == 0 && source->inside_frame)
      return error_set(err, "the %s data is cut off", gzip ? "gzip" : "zstd");
  }
  *got = out.pos;
  source->produced += out.pos;
  uint64_t unpacked = source->consumed - (source->packed_end - source->packed_at);
  if (source->produced > source->limit.free_size + source->limit.ratio * unpacked)
    return error_set(err,
                     "the data unpacks to more than %u times its size, which is the limit; "
                     "unpack it first if it really is a profile",
                     source->limit.ratio);
  return true;
}

/* Reads straight into the caller's buffer, since most files are not compressed. */
static bool read_start(struct source *source, char *out, size_t room, size_t *got,
                       struct error *err) {
  size_t length = 0, more;
  while (length < MAGIC_SIZE && !source->file_ended) {
    if (!read_file(source, out + length, MIN(room, PACKED_SIZE) - length, &more, err))
      return false;
    length += more;
  }
  *got = length;
  source->codec = codec_of(out, length);
  if (source->codec == CODEC_PLAIN)
    return true;
  memcpy(source->packed, out, length);
  source->packed_end = length;
  start_codec(source);
  return decompress(source, out, room, got, err);
}

bool source_read(struct source *source, char *out, size_t room, size_t *got, struct error *err) {
  if (source->codec == CODEC_UNKNOWN)
    return read_start(source, out, room, got, err);
  return (source->codec == CODEC_PLAIN ? read_file : decompress)(source, out, room, got, err);
}
