/* What --fleet keeps of each file. */
#ifndef CHECK_HOST_H
#define CHECK_HOST_H
#include "builds/census.h"
#include "check/report.h"
#include "check/sketch.h"

#define NO_GROUP UINT32_MAX

struct host {
  const struct report *report;
  uint64_t weight; /* 0 if it is not compared. */
  struct sketch sketch;
  uint32_t kind;            /* Which of the fleet's distinct headers it has. */
  uint32_t build, workload; /* Groups, the largest first; or NO_GROUP. */
  struct census *census;    /* That of all files whose hashes and offsets mean the same. */
  const struct census_file *signature;
  const char *build_id; /* Or NULL. */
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
