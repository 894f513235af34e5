#include "format/perf/records.h"

#include "base/count.h"

#include <stdio.h>
#include <sys/mman.h>

/* Newer than some copies of linux/perf_event.h, or perf's own. */
enum {
  MAPPING_HAS_BUILD_ID = 1 << 14,
  BUILD_ID_HAS_SIZE = 1 << 15,
  LOST_BY_FILTER = 1 << 15,
  FORK_IS_MADE_UP = 1 << 13,
  READ_HAS_LOST = 1 << 4,
  BRANCHES_HAVE_INDEX = 1 << 17,
  BUILD_ID_SIZE = 20,
};

bool perf_damaged(const struct perf_decoder *decoder, const char *what, struct error *err) {
  return error_at(err, decoder->file, 0, "%s does not fit its size, so the file is damaged", what);
}

static bool send_record(struct perf_decoder *decoder, const struct perf_record *record,
                        struct error *err) {
  return decoder->consumer->record(decoder->consumer->context, record, err);
}

/* A virtual machine has processes and addresses of its own. */
static bool is_of_guest(struct perf_event_header header) {
  unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

static unsigned count_bits(uint64_t bits) {
  return (unsigned)__builtin_popcountll(bits);
}

static void skip_counter_values(struct cursor *body, uint64_t format) {
  uint64_t counters = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;
  cursor_take(
      body, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)),
      8);
  cursor_take(body, counters,
              8 + 8 * (size_t)count_bits(format & (PERF_FORMAT_ID | READ_HAS_LOST)));
}

/* The fields from the id to the branch stack. */
static void take_branches(const struct perf_event *event, struct cursor *body,
                          struct perf_sample *sample) {
  enum {
    SOME_KINDS = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
                 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
                 PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL,
  };
  uint64_t fields = event->fields;
  cursor_take(body,
              count_bits(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                   PERF_SAMPLE_PERIOD)),
              8);
  if (fields & PERF_SAMPLE_READ)
    skip_counter_values(body, event->read_format);
  if (fields & PERF_SAMPLE_CALLCHAIN)
    cursor_take(body, cursor_u64(body), 8);
  if (fields & PERF_SAMPLE_RAW)
    cursor_take(body, cursor_u32(body), 1);
  sample->branch_count = cursor_u64(body);
  cursor_take(body, event->branch_type & BRANCHES_HAVE_INDEX ? 1 : 0, 8);
  sample->branches = cursor_take(body, sample->branch_count, sizeof *sample->branches);
  sample->lacks_branches =
      event->branch_type & SOME_KINDS && !(event->branch_type & PERF_SAMPLE_BRANCH_ANY);
}

static bool decode_sample(struct perf_decoder *decoder, struct perf_event *event,
                          struct perf_event_header header, struct cursor body, struct error *err) {
  if (event->number == INDEX_NONE && (event->number = names_intern_string(
                                          &decoder->events.names, event->name)) == PERF_MOST_EVENTS)
    return error_at(err, decoder->file, 0, "the recording has more than the limit of %d events",
                    PERF_MOST_EVENTS);
  struct perf_sample *sample = &decoder->sample;
  uint64_t fields = is_of_guest(header) ? 0 : event->fields;
  sample->event = event->number;
  sample->event_name = event->name;
  sample->has_ip = fields & PERF_SAMPLE_IP;
  sample->has_data = fields & PERF_SAMPLE_ADDR && sample->has_ip;
  cursor_take(&body, fields & PERF_SAMPLE_IDENTIFIER ? 1 : 0, 8);
  sample->ip = sample->has_ip ? cursor_u64(&body) : 0;
  sample->id = fields & PERF_SAMPLE_TID ? (uint32_t)cursor_u64(&body) : PERF_NO_PROCESS - 1;
  cursor_take(&body, fields & PERF_SAMPLE_TIME ? 1 : 0, 8);
  sample->data = fields & PERF_SAMPLE_ADDR ? cursor_u64(&body) : 0;
  sample->branch_count = 0;
  /* With --call-graph=lbr the stack holds the open calls, and not the last branches. */
  if (fields & PERF_SAMPLE_BRANCH_STACK && !(event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK))
    take_branches(event, &body, sample);
  return body.failed ? perf_damaged(decoder, "a sample", err)
                     : decoder->consumer->sample(decoder->consumer->context, sample, err);
}

static struct line take_path(struct cursor *body) {
  const char *start = (const char *)body->at;
  size_t length = strnlen(start, body->left);
  cursor_take(body, length + 1, 1);
  return (struct line){start, length};
}

static struct line hex_of(const unsigned char *bytes, uint64_t size,
                          char hex[2 * BUILD_ID_SIZE + 1]) {
  size = bytes ? MIN(size, BUILD_ID_SIZE) : 0;
  for (size_t i = 0; i < size; i++)
    snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
  return (struct line){hex, 2 * size};
}

static bool decode_mapping(struct perf_decoder *decoder, struct perf_event_header header,
                           struct cursor body, struct perf_record *record, struct error *err) {
  char hex[2 * BUILD_ID_SIZE + 1];
  record->kind = PERF_MAPPING;
  record->process = record->thread = (uint32_t)cursor_u64(&body);
  record->start = cursor_u64(&body);
  record->length = cursor_u64(&body);
  record->offset = cursor_u64(&body);
  record->executable = !(header.misc & PERF_RECORD_MISC_MMAP_DATA);
  if (header.type == PERF_RECORD_MMAP2) {
    uint32_t size = cursor_u32(&body) & 0xFF;
    const unsigned char *build_id = cursor_take(&body, BUILD_ID_SIZE, 1);
    record->build_id = hex_of(build_id, header.misc & MAPPING_HAS_BUILD_ID ? size : 0, hex);
    /* perf gives no protection to the mapping that it makes up for the kernel. */
    uint32_t protection = (uint32_t)cursor_u64(&body);
    record->executable = protection & PROT_EXEC || (record->executable && protection == 0);
  }
  record->path = take_path(&body);
  return body.failed ? perf_damaged(decoder, "a mapping", err) : send_record(decoder, record, err);
}

bool perf_decode(struct perf_decoder *decoder, const unsigned char *bytes, struct error *err) {
  struct perf_event_header header;
  struct cursor body = perf_record_body(bytes, &header);
  bool is_sample = header.type == PERF_RECORD_SAMPLE;
  struct perf_event *event = perf_event_of(&decoder->events, is_sample, body);
  if (!event)
    return error_at(
        err, decoder->file, 0,
        "a record is of an event that the file does not describe, so the file is damaged");
  if (is_sample)
    return decode_sample(decoder, event, header, body, err);
  struct perf_record record = {PERF_OTHER, .time = perf_event_time(event, false, body)};
  if (is_of_guest(header))
    return true;
  switch (header.type) {
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    return decode_mapping(decoder, header, body, &record, err);
  case PERF_RECORD_COMM:
    record.process = record.thread = cursor_u32(&body);
    record.kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? PERF_EXEC : PERF_OTHER;
    break;
  case PERF_RECORD_FORK: /* Samples name their process, so new threads are of no interest. */
    record.process = record.thread = cursor_u32(&body);
    record.parent = cursor_u32(&body);
    record.kind = header.misc & FORK_IS_MADE_UP ? PERF_OTHER : PERF_FORK;
    break;
  case PERF_RECORD_LOST:
    cursor_u64(&body);
    decoder->lost_records = count_add(decoder->lost_records, cursor_u64(&body));
    break;
  case PERF_RECORD_LOST_SAMPLES:
    if (!(header.misc & LOST_BY_FILTER))
      decoder->lost_samples = count_add(decoder->lost_samples, cursor_u64(&body));
    break;
  default:
    break;
  }
  if (body.failed)
    return perf_damaged(decoder, "a record", err);
  return record.kind == PERF_OTHER || send_record(decoder, &record, err);
}

bool perf_decode_build_ids(struct perf_decoder *decoder, struct cursor records, struct error *err) {
  while (records.left > 0) {
    struct perf_event_header header = {cursor_u32(&records)};
    header.misc = (uint16_t)cursor_number(&records, 2);
    struct cursor body = cursor_part(&records, cursor_number(&records, 2) - sizeof header);
    cursor_u32(&body); /* The machine. */
    const unsigned char *build_id = cursor_take(&body, BUILD_ID_SIZE, 1);
    uint32_t size = cursor_u32(&body) & 0xFF;
    char hex[2 * BUILD_ID_SIZE + 1];
    struct perf_record record = {
        PERF_BUILD_ID, .path = take_path(&body),
        .build_id = hex_of(build_id, header.misc & BUILD_ID_HAS_SIZE ? size : BUILD_ID_SIZE, hex)};
    if (body.failed)
      return perf_damaged(decoder, "a build-id", err);
    if (record.build_id.length > 0 && !is_of_guest(header) && !send_record(decoder, &record, err))
      return false;
  }
  return true;
}

/* Newer versions of perf end with each event's total of the losses that were reported before. */
bool perf_decode_end(struct perf_decoder *decoder, struct error *err) {
  struct perf_record lost = {PERF_LOST, .count = MAX(decoder->lost_records, decoder->lost_samples)};
  return send_record(decoder, &lost, err) &&
         send_record(decoder, &(struct perf_record){PERF_END}, err);
}
