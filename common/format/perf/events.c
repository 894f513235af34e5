#include "format/perf/events.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

enum { MOST_ATTRIBUTES = 4096, MOST_IDS = 1 << 21, UPDATE_OF_NAME = 2 };

struct event_id {
  uint64_t id;
  size_t event;
  UT_hash_handle hh;
};

/* A header of fdata parts its events with blanks. */
static void set_name(struct perf_event *event, struct cursor name) {
  size_t length = 0;
  for (; length < MIN(name.left, sizeof event->name - 2) && name.at[length]; length++)
    event->name[length] = (char)(name.at[length] <= ' ' ? '_' : name.at[length]);
  if (length > 0)
    memcpy(event->name + length, ":", 2);
}

/* What perf calls the event if the file gives no name. */
static void name_by_attribute(struct perf_event *event, const struct perf_event_attr *attribute) {
  static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                         "cache-misses", "branches",     "branch-misses"};
  static const char *const software[] = {"cpu-clock", "task-clock", "page-faults"};
  char raw[64];
  snprintf(raw, sizeof raw, "%" PRIu32 "/r%" PRIx64 "/", attribute->type,
           (uint64_t)attribute->config);
  const char *name = raw;
  if (attribute->type == PERF_TYPE_HARDWARE && (uint32_t)attribute->config < COUNT_OF(hardware))
    name = hardware[(uint32_t)attribute->config]; /* The upper half picks a kind of core. */
  if (attribute->type == PERF_TYPE_SOFTWARE && attribute->config < COUNT_OF(software))
    name = software[attribute->config];
  bool only_user = attribute->exclude_kernel, only_kernel = attribute->exclude_user;
  snprintf(event->name, sizeof event->name, "%s:%s", name,
           only_user     ? "u:"
           : only_kernel ? "k:"
                         : "");
}

static struct perf_event *event_with_id(struct perf_events *events, uint64_t id) {
  if (!events->last_id || events->last_id->id != id)
    HASH_FIND(hh, events->ids, &id, sizeof id, events->last_id);
  return events->last_id ? &events->list.items[events->last_id->event] : NULL;
}

bool perf_events_add(struct perf_events *events, struct cursor attribute, struct cursor ids,
                     struct error *err) {
  if (attribute.left < PERF_ATTR_SIZE_VER0)
    return error_set(err, "the description of an event is too short, so the file is damaged");
  if (events->list.count == MOST_ATTRIBUTES || HASH_COUNT(events->ids) + ids.left / 8 > MOST_IDS)
    return error_set(err, "the file describes more than the limit of %d events or %d counters",
                     MOST_ATTRIBUTES, MOST_IDS);
  struct perf_event_attr fields = {0};
  memcpy(&fields, attribute.at, MIN(attribute.left, sizeof fields));
  struct perf_event *event = ARRAY_PUSH(events->list);
  *event = (struct perf_event){fields.sample_type, fields.read_format, fields.branch_sample_type,
                               fields.sample_id_all, .number = INDEX_NONE};
  name_by_attribute(event, &fields);
  while (ids.left >= 8) {
    uint64_t id = cursor_u64(&ids);
    if (event_with_id(events, id))
      continue;
    struct event_id *item = allocate(1, sizeof *item);
    *item = (struct event_id){id, events->list.count - 1};
    HASH_ADD(hh, events->ids, id, sizeof id, item);
  }
  return true;
}

bool perf_events_describe(struct perf_events *events, struct cursor feature, struct error *err) {
  uint32_t count = cursor_u32(&feature), attribute_size = cursor_u32(&feature);
  for (size_t i = 0; i < count && !feature.failed; i++) {
    cursor_take(&feature, 1, attribute_size);
    uint32_t id_count = cursor_u32(&feature);
    struct cursor name = cursor_part(&feature, cursor_u32(&feature));
    struct cursor ids = cursor_part(&feature, 8 * (uint64_t)id_count);
    struct perf_event *event = event_with_id(events, cursor_u64(&ids));
    if (!event && i < events->list.count)
      event = &events->list.items[i];
    if (event)
      set_name(event, name);
  }
  return !feature.failed || error_set(err, "the list of the events' names is damaged");
}

void perf_events_update(struct perf_events *events, struct cursor body) {
  uint64_t kind = cursor_u64(&body);
  struct perf_event *event = event_with_id(events, cursor_u64(&body));
  if (event && kind == UPDATE_OF_NAME)
    set_name(event, body);
}

void perf_events_free(struct perf_events *events) {
  free(events->list.items);
  MAP_FREE(events->ids);
  names_free(&events->names);
}

/* A sample starts with these fields, and a trailer ends with these. Each has 8 bytes. */
static const uint64_t sample_order[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
                                        PERF_SAMPLE_TIME,       PERF_SAMPLE_ADDR, PERF_SAMPLE_ID};
static const uint64_t trailer_order_from_end[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,
                                                  PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_ID,
                                                  PERF_SAMPLE_TIME};

/* The value of `field`, or 0 if the record lacks it. */
static inline uint64_t field_of(const struct perf_event *event, bool is_sample, struct cursor body,
                                uint64_t field) {
  if (!(event->fields & field) || !(is_sample || event->has_trailers))
    return 0;
  size_t before = 0;
  for (const uint64_t *at = is_sample ? sample_order : trailer_order_from_end; *at != field; at++)
    before += event->fields & *at ? 8 : 0;
  cursor_take(&body, is_sample ? before : body.left - before - 8, 1);
  return cursor_u64(&body);
}

/* perf sees to it that all events have the id in one place. Records that it makes up have 0. */
struct perf_event *perf_event_of(struct perf_events *events, bool is_sample, struct cursor body) {
  struct perf_event *first = events->list.items;
  if (events->list.count < 2)
    return first;
  uint64_t id =
      field_of(first, is_sample, body,
               first->fields & PERF_SAMPLE_IDENTIFIER ? PERF_SAMPLE_IDENTIFIER : PERF_SAMPLE_ID);
  struct perf_event *event = event_with_id(events, id);
  return event || (is_sample && id != 0) ? event : first;
}

uint64_t perf_event_time(const struct perf_event *event, bool is_sample, struct cursor body) {
  return event->fields & PERF_SAMPLE_TIME && (is_sample || event->has_trailers)
             ? field_of(event, is_sample, body, PERF_SAMPLE_TIME)
             : PERF_UNKNOWN;
}
