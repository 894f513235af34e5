/* The events of one perf.data file. Each has an attribute, which says what fields its records hold,
 * and ids, by which a record names it. Zero has no event. Errors hold the reason only. */
#ifndef FORMAT_PERF_EVENTS_H
#define FORMAT_PERF_EVENTS_H
#include "base/cursor.h"
#include "base/map.h"
#include "base/names.h"
#include "format/perf/stream.h"

struct perf_event {
  uint64_t fields;      /* PERF_SAMPLE_IP and so on. */
  uint64_t read_format; /* The layout of the field PERF_SAMPLE_READ. */
  uint64_t branch_type; /* PERF_SAMPLE_BRANCH_ANY and so on. */
  bool has_trailers;    /* Records other than samples end with some of the fields. */
  char name[256];       /* With a colon after it, as perf script prints it. */
  uint32_t number;      /* The name's place in `names`, or INDEX_NONE before the first sample. */
};

struct perf_events {
  ARRAY(struct perf_event) list;
  struct event_id *ids, *last_id;
  struct names names;
};

/* Takes a `struct perf_event_attr` and an array of ids. */
bool perf_events_add(struct perf_events *events, struct cursor attribute, struct cursor ids,
                     struct error *err);
/* Takes the names in the header's feature EVENT_DESC. */
bool perf_events_describe(struct perf_events *events, struct cursor feature, struct error *err);
/* Takes the body of a record EVENT_UPDATE, which may have a name. */
void perf_events_update(struct perf_events *events, struct cursor body);
void perf_events_free(struct perf_events *events);

/* The event of the record with this body, or NULL. It is valid until the next event is added. */
struct perf_event *perf_event_of(struct perf_events *events, bool is_sample, struct cursor body);
/* The time of that record, or PERF_UNKNOWN. */
uint64_t perf_event_time(const struct perf_event *event, bool is_sample, struct cursor body);
#endif
