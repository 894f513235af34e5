/* What a profile says about itself, and how the statements of several files combine. */
#ifndef MODEL_HEADER_H
#define MODEL_HEADER_H
#include "base/error.h"
#include "base/text.h"

/* A file's syntax. Code that works on the counts asks for their `enum location` instead. */
enum profile_format {
  FORMAT_EMPTY, /* No input had a record. */
  FORMAT_FDATA,
  FORMAT_YAML,
  FORMAT_PREAGGREGATED,
  FORMAT_DUMP,
  FORMAT_COUNT,
};

/* What a profile's counts are filed under. */
enum location {
  LOCATION_NONE,
  LOCATION_ADDRESS, /* In `traces`. */
  LOCATION_OFFSET,  /* In `records`: a symbol and a byte offset. */
  LOCATION_BLOCK,   /* In the functions' `blocks`. */
};

/* The bits of `profile-flags`. */
enum { FLAG_LBR = 1, FLAG_SAMPLE = 2, FLAG_MEMEVENT = 4, FLAG_COUNT = 3 };

/* The spelling of the flag `1 << bit`. */
const char *flag_name(unsigned bit);

/* Owns its strings. Zero is the header of an empty profile. */
struct header {
  enum profile_format format;
  bool samples;       /* Plain samples, not branches: `no_lbr`, or the flag `sample`. */
  bool bolted;        /* `boltedcollection` */
  string_list events; /* A sorted set of spellings. */

  /* YAML only. A string that is absent or empty is NULL. */
  char *binary_name, *build_id;
  string_list origins; /* A sorted set. */
  unsigned flags;
  bool dfs_order, xxh3;
  bool states_dfs_order, states_hash_func; /* Old releases reject these keys: keep them absent. */

  /* For messages: the file that set the kind, and the one that named the events. Not owned. */
  const char *source, *events_source;
  bool mixes_build_ids;
};

/* "fdata", "YAML", "pre-aggregated", "function dump" or "empty". */
const char *format_name(enum profile_format format);

enum location header_location(const struct header *header);

/* True if counts under the two headers may be added; otherwise `err` names both sources. */
bool header_agrees(const struct header *a, const struct header *b, struct error *err);
/* "cycles", "cycles:u:" and "cpu_core/cycles/:" spell one event. "" fits any. */
bool events_are_same(const char *a, const char *b);
/* How many different events the header names; spellings of one event count once. */
size_t header_count_events(const struct header *header);
/* Folds `from` into `into`, with a result that no order changes. They must agree. */
void header_add(struct header *into, const struct header *from);
/* True if function hashes and block ids mean the same under both headers. */
bool header_hashes_comparable(const struct header *a, const struct header *b);
/* False for NULL, and for BOLT's "<unknown>". */
bool build_id_is_known(const char *id);
/* True if both are known, and name one build or two. A binary that BOLT rewrote has the last bit of
 * its build-id flipped, and its translated profiles are of the original. */
bool build_ids_agree(const char *a, const char *b);
bool build_ids_conflict(const char *a, const char *b);
/* Leaves the header zero. */
void header_free(struct header *header);
#endif
