/* Hands single records of perf.data to the consumer. Errors are whole messages. */
#ifndef FORMAT_PERF_RECORDS_H
#define FORMAT_PERF_RECORDS_H
#include "format/perf/events.h"

#include <linux/perf_event.h>

/* Zero, with the first two set, has seen no record. */
struct perf_decoder {
  const struct perf_consumer *consumer;
  const char *file;
  struct perf_events events;
  struct perf_sample sample;
  uint64_t lost_records, lost_samples;
};

/* `record` is whole, and at least as long as its header. */
static inline struct cursor perf_record_body(const unsigned char *record,
                                             struct perf_event_header *header) {
  memcpy(header, record, sizeof *header);
  return (struct cursor){record + sizeof *header, header->size - sizeof *header};
}

/* Takes a record that the kernel defines. Those that say nothing about code are passed over. */
bool perf_decode(struct perf_decoder *decoder, const unsigned char *record, struct error *err);
/* Takes one or more records with a file's build-id. */
bool perf_decode_build_ids(struct perf_decoder *decoder, struct cursor records, struct error *err);
bool perf_decode_end(struct perf_decoder *decoder, struct error *err);
/* Says that `what`, such as "a sample", cannot be as it is. Returns false. */
bool perf_damaged(const struct perf_decoder *decoder, const char *what, struct error *err);
#endif
