/* Groups the hosts of one build by workload, in time linear in their number.
 *
 * Hosts within a radius of each other are of one workload, and so are those that a chain of such
 * steps joins. Each host is compared only with a bounded number of leaders. */
#ifndef CHECK_WORKLOADS_H
#define CHECK_WORKLOADS_H
#include "check/host.h"

/* Sets each host's `workload`, and returns the groups. A host whose group is too small to be a
 * workload of the fleet gets NO_GROUP. */
group_list workloads_assign(const host_list *hosts);
#endif
