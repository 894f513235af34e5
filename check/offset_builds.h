/* Groups fdata hosts by build, with the rule of boltprof-merge (builds/build_check.h).
 *
 * A host that agrees with no reference becomes one. References arise in the order of the hosts, so
 * the groups do not depend on the threads. */
#ifndef CHECK_OFFSET_BUILDS_H
#define CHECK_OFFSET_BUILDS_H
#include "builds/build_check.h"
#include "check/host.h"

struct offset_builds;

struct offset_builds *offset_builds_new(size_t hosts, unsigned threads);
/* Call once for every position, starting them in rising order; it may wait for earlier ones. `sum`
 * is the thread's own, with the host's file pending, or NULL if that is not fdata of branches. */
void offset_builds_observe(struct offset_builds *self, size_t position, unsigned thread,
                           struct host *host, const struct record_sum *sum);
/* Gives each host a label as its `build`. */
void offset_builds_assign(const struct offset_builds *self, const host_list *hosts);
void offset_builds_free(struct offset_builds *self);
#endif
