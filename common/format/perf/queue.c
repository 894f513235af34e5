/* Each CPU has a buffer of its own, and perf writes them out in turn; one such turn is a round. So
 * a sample may come before the mapping that explains it. But no record is older than the newest of
 * the round before last, so at the end of each round all records up to that time can be decoded.
 * Samples need no order among themselves: the queue is sorted only if it holds something else. */
#include "format/perf/queue.h"

/* If no round ends within this many chunks, the older half is decoded anyway. A file that is in
 * order so far, as after `perf inject`, may have no rounds at all. */
enum { MOST_CHUNKS_IN_ORDER = 32, MOST_CHUNKS = 768 };

struct queued_record {
  uint64_t time, arrival;
  const unsigned char *bytes;
};

static bool is_sample(const unsigned char *record) {
  struct perf_event_header header;
  perf_record_body(record, &header);
  return header.type == PERF_RECORD_SAMPLE;
}

bool perf_queue_add(struct perf_queue *queue, struct perf_chunk *chunk, const unsigned char *record,
                    struct error *err) {
  struct perf_event_header header;
  struct cursor body = perf_record_body(record, &header);
  bool sample = header.type == PERF_RECORD_SAMPLE;
  bool changes_process = header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2 ||
                         header.type == PERF_RECORD_COMM || header.type == PERF_RECORD_FORK;
  const struct perf_event *event =
      sample || changes_process ? perf_event_of(&queue->decoder->events, sample, body) : NULL;
  uint64_t time = event ? perf_event_time(event, sample, body) : 0;
  if (time == 0 || time == PERF_UNKNOWN)
    return perf_decode(queue->decoder, record, err);
  queue->disordered |= time < queue->newest;
  queue->newest = MAX(queue->newest, time);
  queue->non_samples += !sample;
  chunk->newest = MAX(chunk->newest, time);
  *ARRAY_PUSH(queue->records) = (struct queued_record){time, queue->arrivals++, record};
  return true;
}

static int compare_records(const void *a, const void *b) {
  const struct queued_record *left = a, *right = b;
  return left->time != right->time ? COMPARE(left->time, right->time)
                                   : COMPARE(left->arrival, right->arrival);
}

static void sort_records(struct perf_queue *queue) {
  if (queue->disordered)
    sort(queue->records.items, queue->records.count, sizeof *queue->records.items, compare_records);
}

bool perf_queue_flush(struct perf_queue *queue, uint64_t limit, struct error *err) {
  if (queue->non_samples > 0)
    sort_records(queue);
  size_t kept = 0;
  for (size_t i = 0; i < queue->records.count; i++) {
    struct queued_record record = queue->records.items[i];
    if (record.time > limit)
      queue->records.items[kept++] = record;
    else if (!perf_decode(queue->decoder, record.bytes, err))
      return false;
    else
      queue->non_samples -= !is_sample(record.bytes);
  }
  queue->records.count = kept;
  for (struct perf_chunk **link = &queue->waiting, *chunk; (chunk = *link);) {
    if (chunk->newest > limit) {
      link = &chunk->next;
      continue;
    }
    *link = chunk->next;
    chunk->next = queue->spare;
    queue->spare = chunk;
    queue->waiting_count--;
  }
  return true;
}

bool perf_queue_end_round(struct perf_queue *queue, struct error *err) {
  uint64_t limit = queue->newest_of_last_round;
  queue->newest_of_last_round = queue->newest;
  return perf_queue_flush(queue, limit, err);
}

bool perf_queue_make_room(struct perf_queue *queue, struct perf_chunk **chunk, struct error *err) {
  struct perf_chunk *old = *chunk, *fresh = queue->spare;
  if (old && old->filled < PERF_CHUNK_SIZE)
    return true;
  if (fresh)
    queue->spare = fresh->next;
  else
    fresh = reallocate(NULL, 1, sizeof *fresh);
  fresh->newest = fresh->used = fresh->filled = 0;
  *chunk = fresh;
  if (!old)
    return true;
  fresh->filled = old->filled - old->used;
  memcpy(fresh->bytes, old->bytes + old->used, fresh->filled);
  struct perf_chunk **list = old->newest ? &queue->waiting : &queue->spare;
  old->next = *list;
  *list = old;
  queue->waiting_count += old->newest != 0;
  if (queue->waiting_count < (queue->disordered ? MOST_CHUNKS : MOST_CHUNKS_IN_ORDER) &&
      queue->records.count < MOST_CHUNKS * (size_t)PERF_CHUNK_SIZE / 96)
    return true;
  sort_records(queue);
  size_t count = queue->records.count;
  return perf_queue_flush(queue, count > 1 ? queue->records.items[count / 2].time : queue->newest,
                          err);
}

static void free_chunks(struct perf_chunk *chunk) {
  for (struct perf_chunk *next; chunk; chunk = next) {
    next = chunk->next;
    free(chunk);
  }
}

void perf_queue_free(struct perf_queue *queue) {
  free_chunks(queue->waiting);
  free_chunks(queue->spare);
  free(queue->records.items);
}
