/* What --fleet keeps of each file. */
#ifndef CHECK_COMPARE_HOST_H
#define CHECK_COMPARE_HOST_H
#include "builds/census.h"
#include "check/compare/sketch.h"
#include "check/lint/report.h"

#define NO_GROUP UINT32_MAX

/* One for all headers that say the same of their counts. */
struct host_format {
  struct text key;
  struct header header;
  struct census *census; /* Shared by formats that differ only in their events. */
  bool owns_census;
  size_t hosts;
  UT_hash_handle hh;
};

struct host_edge {
  uint64_t key, count;
};

typedef ARRAY(struct host_edge) host_edge_list;

struct host {
  const struct report *report;
  uint64_t weight; /* 0 if it is not compared. */
  struct sketch sketch;
  struct host_format *format;
  uint32_t build, workload; /* Groups, the largest first; or NO_GROUP. */
  const struct census_file *signature;

  /* For check/compare/halves.h. */
  uint64_t content;
  host_edge_list edges; /* Only of a stream, which cannot be read again. */
};

typedef ARRAY(struct host *) host_list;

struct group {
  size_t size;
  const struct host *first;
};

typedef ARRAY(struct group) group_list;

static inline void group_add(group_list *groups, uint32_t number, const struct host *host) {
  ARRAY_EXTEND(*groups, (size_t)number + 1);
  if (groups->items[number].size++ == 0)
    groups->items[number].first = host;
}
#endif
