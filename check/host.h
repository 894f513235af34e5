/* What --fleet keeps of each file. */
#ifndef CHECK_HOST_H
#define CHECK_HOST_H
#include "check/report.h"
#include "check/sketch.h"

#define NO_GROUP UINT32_MAX

struct host {
  const struct report *report;
  uint64_t weight; /* 0 if it is not compared. */
  struct sketch sketch;
  uint32_t kind;            /* Which of the fleet's distinct headers it has. */
  uint32_t build, workload; /* Groups, the largest first; or NO_GROUP. */

  /* YAML, for check/hash_builds.h. */
  const char *build_id; /* Or NULL. */
  uint64_t *variants;   /* A bit for each. */
  size_t variant_words;

  /* fdata, for check/offset_builds.h. */
  uint32_t reference;    /* The first that it agrees with, or NO_GROUP. */
  uint32_t differs_from; /* A bit for each reference. */
};

typedef ARRAY(struct host *) host_list;

struct group {
  size_t size;
  const struct host *first;
  uint32_t label; /* The number that its hosts had before hosts_rank(). */
};

typedef ARRAY(struct group) group_list;

/* Takes hosts whose member at `offset`, a uint32_t, is a small label or NO_GROUP. Makes a group of
 * each label in use, and renumbers the hosts so that 0 is the largest group. */
group_list hosts_rank(const host_list *hosts, size_t offset);
#endif
