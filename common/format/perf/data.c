/* perf.data comes in two forms; see tools/perf/Documentation/perf.data-file-format.txt in Linux.
 *
 * A file has a header that locates its events and its records. After the records come the
 * "features", among them the build-ids and the events' names. These are read first, so a file that
 * arrives through a pipe or compressed is copied to a temporary one. What perf itself writes to a
 * pipe is records alone, the events and the features among them, and is read as it comes.
 *
 * With `perf record -z`, the kernel's records are one zstd stream, cut into records of its own. */
#include "format/perf/data.h"

#include "format/perf/queue.h"
#include "format/perf/spool.h"
#include "io/source.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* The records that perf adds to those of the kernel. */
enum {
  RECORD_ATTRIBUTE = 64,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_END_OF_ROUND = 68,
  RECORD_HARDWARE_TRACE = 71,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_END_OF_SETUP = 82,
  RECORD_COMPRESSED_PADDED = 83,
};

enum { FEATURE_BUILD_IDS = 2, FEATURE_EVENT_NAMES = 12, FEATURE_FOLDER = 24, FEATURE_COUNT = 256 };
enum { PIPE_HEADER_SIZE = 16, LARGEST_SECTION = 64 << 20 };
/* Samples with whole stacks in them shrink a few hundred times. */
enum { FREE_SIZE = 64 << 20, LARGEST_RATIO = 5000 };

struct section {
  uint64_t offset, size;
};

struct file_header {
  char magic[8];
  uint64_t size, attribute_size;
  struct section attributes, records, unused;
  uint64_t features[FEATURE_COUNT / 64];
};

struct reader {
  struct perf_decoder decoder;
  struct perf_queue queue;
  struct input *in;
  size_t given; /* How much of the input's first block has been read. */
  int fd;       /* -1 for the form of a pipe. */
  uint64_t file_size;
  struct section unread; /* Of a file's records. */
  uint64_t to_skip;      /* Bytes that follow a record without being part of it. */
  struct perf_chunk *packed, *unpacked;
  ZSTD_DCtx *zstd;
  uint64_t packed_size, unpacked_size;
  bool marks_setup, has_rounds, has_sampled_rounds, round_has_samples;
};

static bool cut_off(const struct reader *reader, struct error *err) {
  return error_at(err, reader->in->name, 0,
                  "the recording is cut off; it was copied in part, or perf record was killed");
}

/* Fills all of `room` unless the input ends. */
static bool read_stream(struct reader *reader, void *out, size_t room, size_t *got,
                        struct error *err) {
  struct input *in = reader->in;
  for (*got = 0; *got < room;) {
    if (reader->given == in->filled) {
      reader->given = 0;
      if (!source_read(in->source, in->buffer, in->capacity, &in->filled, err))
        return error_locate(err, in->name, 0);
      if (in->filled == 0)
        break;
    }
    size_t length = MIN(room - *got, in->filled - reader->given);
    memcpy((char *)out + *got, in->buffer + reader->given, length);
    reader->given += length;
    *got += length;
  }
  return true;
}

static bool lies_in_file(const struct reader *reader, struct section section) {
  return section.offset <= reader->file_size && section.size <= reader->file_size - section.offset;
}

static bool read_at(struct reader *reader, struct section section, void *out, struct error *err) {
  if (!lies_in_file(reader, section))
    return cut_off(reader, err);
  for (uint64_t done = 0; done < section.size;) {
    ssize_t got =
        pread(reader->fd, (char *)out + done, section.size - done, (off_t)(section.offset + done));
    if (got <= 0)
      return got == 0 ? cut_off(reader, err) : error_from_errno(err, reader->in->name);
    done += (uint64_t)got;
  }
  return true;
}

/* `*bytes` is valid until the next call with this `buffer`. */
static bool read_section(struct reader *reader, struct section section, struct text *buffer,
                         struct cursor *bytes, struct error *err) {
  if (!lies_in_file(reader, section))
    return cut_off(reader, err);
  if (section.size > LARGEST_SECTION)
    return error_at(err, reader->in->name, 0,
                    "a part of the header is larger than the limit of %d MiB",
                    LARGEST_SECTION >> 20);
  char *start = text_reserve(buffer, section.size + 1);
  *bytes = (struct cursor){(unsigned char *)start, section.size};
  return read_at(reader, section, start, err);
}

static bool located(const struct reader *reader, bool ok, struct error *err) {
  return ok || error_locate(err, reader->in->name, 0);
}

static bool take_feature(struct reader *reader, uint64_t feature, struct cursor bytes,
                         struct error *err) {
  if (feature == FEATURE_FOLDER)
    return error_at(
        err, reader->in->name, 0,
        "this is one part of a recording made with --threads; record without that option, "
        "or import the text of perf script");
  if (feature == FEATURE_BUILD_IDS)
    return perf_decode_build_ids(&reader->decoder, bytes, err);
  return feature != FEATURE_EVENT_NAMES ||
         located(reader, perf_events_describe(&reader->decoder.events, bytes, err), err);
}

/* Takes the next whole record of `chunk`. `*record` is NULL if there is none. */
static inline bool next_record(struct reader *reader, struct perf_chunk *chunk,
                               struct perf_event_header *header, const unsigned char **record,
                               struct error *err) {
  *record = NULL;
  if (chunk->filled - chunk->used < sizeof *header)
    return true;
  memcpy(header, chunk->bytes + chunk->used, sizeof *header);
  if (header->size < sizeof *header)
    return perf_damaged(&reader->decoder, "a record", err);
  if (header->size <= chunk->filled - chunk->used) {
    *record = chunk->bytes + chunk->used;
    chunk->used += header->size;
  }
  return true;
}

/* Any record but a compressed one. */
static bool take_record(struct reader *reader, struct perf_chunk *chunk,
                        const unsigned char *record, struct error *err) {
  struct perf_event_header header;
  struct cursor body = perf_record_body(record, &header), attribute = body;
  reader->round_has_samples |= header.type == PERF_RECORD_SAMPLE;
  if (header.type < RECORD_ATTRIBUTE)
    return perf_queue_add(&reader->queue, chunk, record, err);
  switch (header.type) {
  case RECORD_ATTRIBUTE: /* Its second word is its size, and the ids follow it. */
    attribute = cursor_part(&body, cursor_u64(&attribute) >> 32);
    return located(reader, perf_events_add(&reader->decoder.events, attribute, body, err), err);
  case RECORD_TRACING_DATA:
    reader->to_skip = cursor_u32(&body);
    return true;
  case RECORD_BUILD_ID:
    return perf_decode_build_ids(&reader->decoder, (struct cursor){record, header.size}, err);
  case RECORD_END_OF_ROUND:
    reader->has_rounds = true;
    reader->has_sampled_rounds |= reader->round_has_samples;
    reader->round_has_samples = false;
    return perf_queue_end_round(&reader->queue, err);
  case RECORD_HARDWARE_TRACE:
    return error_at(
        err, reader->in->name, 0,
        "this is a hardware trace, which only perf decodes; import the output of 'perf "
        "script --show-mmap-events --show-task-events -F pid,brstack --itrace=i100usle', "
        "for ETM with --itrace=l64i1use, for SPE with --itrace=bl");
  case RECORD_EVENT_UPDATE:
    perf_events_update(&reader->decoder.events, body);
    return true;
  case RECORD_FEATURE: {
    uint64_t feature = cursor_u64(&body);
    return feature == FEATURE_BUILD_IDS || take_feature(reader, feature, body, err);
  }
  default:
    reader->marks_setup |= header.type == RECORD_END_OF_SETUP;
    return true;
  }
}

static bool take_compressed(struct reader *reader, const unsigned char *record, struct error *err) {
  struct perf_event_header header;
  struct cursor body = perf_record_body(record, &header);
  if (header.type == RECORD_COMPRESSED_PADDED)
    body = cursor_part(&body, cursor_u64(&body));
  if (body.failed)
    return perf_damaged(&reader->decoder, "a compressed record", err);
  if (!reader->zstd)
    reader->zstd = allocated(ZSTD_createDCtx());
  reader->packed_size += body.left;
  ZSTD_inBuffer in = {body.at, body.left, 0};
  for (bool full = false; in.pos < in.size || full;) {
    if (!perf_queue_make_room(&reader->queue, &reader->unpacked, err))
      return false;
    struct perf_chunk *chunk = reader->unpacked;
    ZSTD_outBuffer out = {chunk->bytes, PERF_CHUNK_SIZE, chunk->filled};
    size_t status = ZSTD_decompressStream(reader->zstd, &out, &in);
    if (ZSTD_isError(status))
      return error_at(err, reader->in->name, 0, "the zstd data is damaged: %s",
                      ZSTD_getErrorName(status));
    reader->unpacked_size += out.pos - chunk->filled;
    if (reader->unpacked_size > FREE_SIZE + LARGEST_RATIO * reader->packed_size)
      return error_at(err, reader->in->name, 0,
                      "the records unpack to more than %d times their size, which is the limit",
                      LARGEST_RATIO);
    chunk->filled = out.pos;
    full = out.pos == out.size;
    do {
      if (!next_record(reader, chunk, &header, &record, err) ||
          (record && !take_record(reader, chunk, record, err)))
        return false;
    } while (record);
  }
  return true;
}

static bool take_records(struct reader *reader, struct perf_chunk *chunk, struct error *err) {
  for (;;) {
    size_t skipped = MIN(reader->to_skip, chunk->filled - chunk->used);
    chunk->used += skipped;
    reader->to_skip -= skipped;
    struct perf_event_header header;
    const unsigned char *record;
    if (!next_record(reader, chunk, &header, &record, err))
      return false;
    if (!record)
      return true;
    if (!(header.type == RECORD_COMPRESSED || header.type == RECORD_COMPRESSED_PADDED
              ? take_compressed(reader, record, err)
              : take_record(reader, chunk, record, err)))
      return false;
  }
}

static bool read_records(struct reader *reader, struct error *err) {
  for (size_t got = 1; got > 0;) {
    if (!perf_queue_make_room(&reader->queue, &reader->packed, err))
      return false;
    struct perf_chunk *chunk = reader->packed;
    unsigned char *out = chunk->bytes + chunk->filled;
    size_t room = PERF_CHUNK_SIZE - chunk->filled;
    got = MIN(room, reader->unread.size);
    if (!(reader->fd < 0 ? read_stream(reader, out, room, &got, err)
                         : read_at(reader, (struct section){reader->unread.offset, got}, out, err)))
      return false;
    reader->unread = (struct section){reader->unread.offset + got, reader->unread.size - got};
    chunk->filled += got;
    if (!take_records(reader, chunk, err))
      return false;
  }
  /* A pipe has no end marker, but perf record closes every round that it writes. perf inject puts
   * all samples after the last round. */
  bool open_round = reader->fd < 0 && reader->marks_setup && reader->round_has_samples &&
                    (reader->has_sampled_rounds || !reader->has_rounds);
  if (open_round || reader->to_skip > 0 || reader->packed->used < reader->packed->filled ||
      (reader->unpacked && reader->unpacked->used < reader->unpacked->filled))
    return cut_off(reader, err);
  return perf_queue_flush(&reader->queue, UINT64_MAX, err) &&
         perf_decode_end(&reader->decoder, err);
}

/* Each attribute is followed by the place of its ids. */
static bool read_events(struct reader *reader, const struct file_header *header,
                        struct error *err) {
  if (header->attribute_size <= sizeof(struct section) ||
      header->attributes.size % header->attribute_size)
    return perf_damaged(&reader->decoder, "the list of events", err);
  struct text buffer = {0}, id_buffer = {0};
  struct cursor attributes = {0}, ids = {0};
  uint64_t id_bytes = 0;
  bool ok = read_section(reader, header->attributes, &buffer, &attributes, err);
  while (ok && attributes.left > 0) {
    struct cursor attribute =
        cursor_part(&attributes, header->attribute_size - sizeof(struct section));
    struct section place = {cursor_u64(&attributes)};
    place.size = cursor_u64(&attributes);
    ok = read_section(reader, place, &id_buffer, &ids, err) &&
         ((id_bytes += place.size) <= reader->file_size ||
          perf_damaged(&reader->decoder, "the list of events", err)) &&
         located(reader, perf_events_add(&reader->decoder.events, attribute, ids, err), err);
  }
  text_free(&buffer);
  text_free(&id_buffer);
  return ok;
}

/* After the records stands the place of each feature that the file has. */
static bool read_features(struct reader *reader, const struct file_header *header,
                          struct error *err) {
  struct section row = {header->records.offset + header->records.size, sizeof row}, place = {0};
  struct text buffer = {0};
  struct cursor bytes = {0};
  bool ok = true;
  for (unsigned feature = 0; ok && feature < FEATURE_COUNT; feature++) {
    if (!(header->features[feature / 64] >> feature % 64 & 1))
      continue;
    ok = read_at(reader, row, &place, err) && (lies_in_file(reader, place) || cut_off(reader, err));
    row.offset += row.size;
    if (ok && (feature == FEATURE_BUILD_IDS || feature == FEATURE_EVENT_NAMES ||
               feature == FEATURE_FOLDER))
      ok = read_section(reader, place, &buffer, &bytes, err) &&
           take_feature(reader, feature, bytes, err);
  }
  text_free(&buffer);
  return ok;
}

static bool read_file(struct reader *reader, struct error *err) {
  struct stat status;
  if (fstat(reader->fd, &status) != 0)
    return error_from_errno(err, reader->in->name);
  reader->file_size = (uint64_t)status.st_size;
  struct file_header header = {0};
  if (!read_at(reader, (struct section){0, sizeof header}, &header, err))
    return false;
  if (header.size < sizeof header)
    return perf_damaged(&reader->decoder, "the header", err);
  if (header.records.size == 0)
    return error_at(
        err, reader->in->name, 0,
        "the recording was never finished: perf record was killed, or is still running; "
        "record again, and end it with SIGINT or SIGTERM");
  reader->unread = header.records;
  return (lies_in_file(reader, header.records) || cut_off(reader, err)) &&
         read_events(reader, &header, err) && read_features(reader, &header, err) &&
         read_records(reader, err);
}

/* Goes on after the `start` of the input. */
static bool read_copy(struct reader *reader, const void *start, struct error *err) {
  struct spool copy = {0};
  char block[16 << 10];
  bool ok = located(reader, spool_write(&copy, start, PIPE_HEADER_SIZE, err), err);
  for (size_t got = 1; ok && got > 0;)
    ok = read_stream(reader, block, sizeof block, &got, err) &&
         located(reader, spool_write(&copy, block, got, err), err);
  ok = ok && located(reader, spool_descriptor(&copy, &reader->fd, err), err) &&
       read_file(reader, err);
  spool_free(&copy);
  return ok;
}

static bool read_either_form(struct reader *reader, struct error *err) {
  struct file_header header = {0};
  size_t got;
  if (!read_stream(reader, &header, PIPE_HEADER_SIZE, &got, err))
    return false;
  if (got < PIPE_HEADER_SIZE)
    return cut_off(reader, err);
  if (memcmp(header.magic, "PERFILE2", sizeof header.magic) != 0)
    return error_at(err, reader->in->name, 0,
                    "this version of perf.data is unknown; import the text of perf script");
  if (header.size == PIPE_HEADER_SIZE)
    return read_records(reader, err);
  reader->fd = source_whole_file(reader->in->source);
  return reader->fd >= 0 ? read_file(reader, err) : read_copy(reader, &header, err);
}

bool perf_data_read(struct input *in, const struct perf_consumer *consumer, struct error *err) {
  struct reader reader = {{consumer, in->name, .sample.location.offset = PERF_UNKNOWN},
                          {&reader.decoder},
                          in,
                          .fd = -1};
  bool ok = read_either_form(&reader, err);
  free(reader.packed);
  free(reader.unpacked);
  ZSTD_freeDCtx(reader.zstd);
  perf_queue_free(&reader.queue);
  perf_events_free(&reader.decoder.events);
  return ok;
}
