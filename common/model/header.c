#include "model/header.h"

#include "base/count.h"

const char *format_name(enum profile_format format) {
  static const char *const names[] = {"empty", "fdata", "YAML", "pre-aggregated", "function dump"};
  return names[format];
}

enum location header_location(const struct header *header) {
  static const enum location locations[FORMAT_COUNT] = {[FORMAT_FDATA] = LOCATION_OFFSET,
                                                        [FORMAT_YAML] = LOCATION_BLOCK,
                                                        [FORMAT_PREAGGREGATED] = LOCATION_ADDRESS,
                                                        [FORMAT_DUMP] = LOCATION_BLOCK};
  return locations[header->format];
}

const char *flag_name(unsigned bit) {
  static const char *const names[FLAG_COUNT] = {"lbr", "sample", "memevent"};
  return names[bit];
}

/* True for a term of perf's that says how an event is sampled, and not what is counted. */
static bool only_tunes(const char *term) {
  static const char *const terms[] = {"period",    "freq",         "time",       "name",
                                      "metric-id", "percore",      "call-graph", "stack-size",
                                      "max-stack", "branch_type",  "inherit",    "no-inherit",
                                      "overwrite", "no-overwrite", "aux-output", "aux-sample-size"};
  size_t length = strcspn(term, ",=/");
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    if (strlen(terms[i]) == length && memcmp(term, terms[i], length) == 0)
      return true;
  return length == 0;
}

/* Adds what is counted by "PMU/TERM,.../" or "EVENT/TERM,.../". Terms beside a named event only
 * tune it; in "event=0x3c,umask=1" they are the event, in any order. */
static void add_counted(struct text *event, const char *spelling) {
  const char *first_slash = strchrnul(spelling, '/'), *last_slash = strrchr(spelling, '/');
  string_list terms = {0};
  for (const char *at = first_slash; last_slash && at < last_slash;) {
    size_t length = strcspn(++at, ",/");
    if (!only_tunes(at) && terms.count == 0 && !memchr(at, '=', length)) {
      text_add(event, at, length);
      return;
    }
    if (!only_tunes(at))
      strings_insert(&terms, at, length);
    at += length;
  }
  for (size_t i = 0; i < terms.count; i++)
    text_add_format(event, "%s,", terms.items[i]);
  if (terms.count == 0)
    text_add(event, spelling, (size_t)(first_slash - spelling));
  strings_free(&terms);
}

/* Adds the event that perf's `spelling` stands for: "cycles:u:", "cycles/period=9/" and
 * "cpu_core/cycles/P" are all "cycles". */
static void insert_event(string_list *events, const char *spelling) {
  static const char *const aliases[][2] = {{"cpu-cycles", "cycles"},
                                           {"branch-instructions", "branches"}};
  struct text event = {0};
  add_counted(&event, spelling);
  const char *start = text_string(&event), *end = start + event.length;
  for (const char *colon; (colon = memrchr(start, ':', (size_t)(end - start))); end = colon)
    if (colon + 1 + strspn(colon + 1, "ukhpPGHSDIWebR") < end)
      break;
  size_t length = (size_t)(end - start);
  for (size_t i = 0; i < COUNT_OF(aliases); i++) {
    if (strlen(aliases[i][0]) == length && memcmp(start, aliases[i][0], length) == 0) {
      start = aliases[i][1];
      length = strlen(start);
    }
  }
  strings_insert(events, start, length);
  text_free(&event);
}

static string_list distinct_events(const struct header *header) {
  string_list events = {0};
  for (size_t i = 0; i < header->events.count; i++)
    insert_event(&events, header->events.items[i]);
  return events;
}

size_t header_count_events(const struct header *header) {
  string_list events = distinct_events(header);
  size_t count = events.count;
  strings_free(&events);
  return count;
}

static bool same_strings(const string_list *a, const string_list *b) {
  for (size_t i = 0; i < a->count && i < b->count; i++)
    if (strcmp(a->items[i], b->items[i]) != 0)
      return false;
  return a->count == b->count;
}

static bool same_events(const struct header *a, const struct header *b) {
  /* merge-fdata drops the event's name, so a file without one fits any. */
  if (a->events.count == 0 || b->events.count == 0 || same_strings(&a->events, &b->events))
    return true;
  string_list left = distinct_events(a), right = distinct_events(b);
  bool same = same_strings(&left, &right);
  strings_free(&left);
  strings_free(&right);
  return same;
}

bool events_are_same(const char *a, const char *b) {
  return same_events(&(struct header){.events = {(char **)&a, *a != '\0'}},
                     &(struct header){.events = {(char **)&b, *b != '\0'}});
}

static bool refuse_events(const struct header *a, const struct header *b, struct error *err) {
  struct text lists[2] = {{0}};
  const struct header *sides[] = {a, b};
  for (int side = 0; side < 2; side++)
    for (size_t i = 0; i < sides[side]->events.count; i++)
      text_add_format(&lists[side], "%s%.100s", i ? " " : "", sides[side]->events.items[i]);
  error_set(err, "%s has samples of '%s' but %s of '%s'; different events do not add up",
            a->events_source, text_string(&lists[0]), b->events_source, text_string(&lists[1]));
  text_free(&lists[0]);
  text_free(&lists[1]);
  return false;
}

/* Refuses two headers of which exactly one has `trait`. */
static bool refuse(const struct header *a, const struct header *b, bool a_has_it, const char *trait,
                   const char *other, const char *advice, struct error *err) {
  return error_set(err, "%s has %s but %s has %s; %s", (a_has_it ? a : b)->source, trait,
                   (a_has_it ? b : a)->source, other, advice);
}

bool header_agrees(const struct header *a, const struct header *b, struct error *err) {
  static const char rewrite[] = "write both with one llvm-bolt and the same options";
  if (a->format == FORMAT_EMPTY || b->format == FORMAT_EMPTY)
    return true;
  if (a->format != b->format)
    return error_set(
        err, "%s is %s but %s is %s; a merge adds up formats only with --binary and --format=fdata",
        a->source, format_name(a->format), b->source, format_name(b->format));
  if (a->samples != b->samples)
    return refuse(a, b, a->samples, "plain samples", "branches", "they do not add up", err);
  if (a->bolted != b->bolted)
    return refuse(a, b, a->bolted, "the header 'boltedcollection'", "none",
                  "BOLT reads their offsets differently", err);
  if (a->dfs_order != b->dfs_order)
    return refuse(a, b, a->dfs_order, "blocks in depth-first order (dfs-order)",
                  "them in address order", rewrite, err);
  if (a->xxh3 != b->xxh3)
    return refuse(a, b, a->xxh3, "hash-func xxh3", "std-hash", rewrite, err);
  return !a->samples || same_events(a, b) || refuse_events(a, b, err);
}

bool build_id_is_known(const char *id) {
  return id && *id && strcmp(id, "<unknown>") != 0;
}

bool build_ids_agree(const char *a, const char *b) {
  enum { SHORTEST_REAL_ID = 16 }; /* Hex digits, from lld's --build-id=fast. */
  if (!build_id_is_known(a) || !build_id_is_known(b) || strlen(a) != strlen(b))
    return false;
  size_t last = strlen(a) - 1;
  uint64_t a_digit, b_digit;
  return strcasecmp(a, b) == 0 ||
         (last + 1 >= SHORTEST_REAL_ID && strncasecmp(a, b, last) == 0 &&
          parse_digits(a + last, 1, 16, &a_digit) && parse_digits(b + last, 1, 16, &b_digit) &&
          (a_digit ^ b_digit) == 1);
}

bool build_ids_conflict(const char *a, const char *b) {
  return build_id_is_known(a) && build_id_is_known(b) && !build_ids_agree(a, b);
}

static void keep_least(char **kept, const char *other) {
  if (other && (!*kept || strcmp(other, *kept) < 0)) {
    free(*kept);
    *kept = copy_string(other);
  }
}

static void insert_all(string_list *set, const string_list *more) {
  for (size_t i = 0; i < more->count; i++)
    strings_insert(set, more->items[i], strlen(more->items[i]));
}

void header_add(struct header *into, const struct header *from) {
  if (from->format == FORMAT_EMPTY)
    return;
  if (into->format == FORMAT_EMPTY) {
    into->format = from->format;
    into->samples = from->samples;
    into->bolted = from->bolted;
    into->dfs_order = from->dfs_order;
    into->xxh3 = from->xxh3;
    into->source = from->source;
  }
  if (into->events.count == 0)
    into->events_source = from->events_source;
  insert_all(&into->events, &from->events);
  insert_all(&into->origins, &from->origins);
  into->mixes_build_ids |=
      from->mixes_build_ids || build_ids_conflict(into->build_id, from->build_id);
  if (build_id_is_known(from->build_id) && !build_id_is_known(into->build_id)) {
    free(into->build_id);
    into->build_id = NULL;
  }
  if (build_id_is_known(from->build_id) || !into->build_id)
    keep_least(&into->build_id, from->build_id);
  keep_least(&into->binary_name, from->binary_name);
  into->flags |= from->flags;
  into->states_dfs_order |= from->states_dfs_order;
  into->states_hash_func |= from->states_hash_func;
}

bool header_hashes_comparable(const struct header *a, const struct header *b) {
  return a->format == b->format && a->dfs_order == b->dfs_order && a->xxh3 == b->xxh3;
}

void header_free(struct header *header) {
  strings_free(&header->events);
  strings_free(&header->origins);
  free(header->binary_name);
  free(header->build_id);
  *header = (struct header){0};
}
