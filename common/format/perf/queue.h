/* Puts the records of perf.data into the order of their times. Zero, with `decoder` set, is empty.
 * Errors are whole messages. */
#ifndef FORMAT_PERF_QUEUE_H
#define FORMAT_PERF_QUEUE_H
#include "format/perf/records.h"

enum { PERF_CHUNK_SIZE = 256 << 10 }; /* A record has less than 64 KiB. */

/* Bytes of the file. Its records wait where they were read. */
struct perf_chunk {
  struct perf_chunk *next;
  uint64_t newest;     /* The latest time of a record that was queued from it. */
  size_t used, filled; /* What lies between them is not yet a whole record. */
  unsigned char bytes[PERF_CHUNK_SIZE];
};

struct perf_queue {
  struct perf_decoder *decoder;
  ARRAY(struct queued_record) records;
  struct perf_chunk *waiting, *spare; /* Lists of chunks with and without queued records. */
  size_t waiting_count;
  uint64_t newest, newest_of_last_round, arrivals;
  size_t non_samples;
  bool disordered; /* A record came after a later one. */
};

/* Takes a record that the kernel defines, which lies in `chunk`. */
bool perf_queue_add(struct perf_queue *queue, struct perf_chunk *chunk, const unsigned char *record,
                    struct error *err);
bool perf_queue_end_round(struct perf_queue *queue, struct error *err);
/* Replaces `*chunk`, if it is NULL or full, by one that starts with its unused bytes. */
bool perf_queue_make_room(struct perf_queue *queue, struct perf_chunk **chunk, struct error *err);
/* Decodes the queued records up to the time `limit`. */
bool perf_queue_flush(struct perf_queue *queue, uint64_t limit, struct error *err);
/* The caller frees the chunks that it still has. */
void perf_queue_free(struct perf_queue *queue);
#endif
