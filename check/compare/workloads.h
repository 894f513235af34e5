/* Groups the hosts of one build by workload, in time linear in their number. */
#ifndef CHECK_COMPARE_WORKLOADS_H
#define CHECK_COMPARE_WORKLOADS_H
#include "check/compare/host.h"

/* Sets each host's `workload`, and returns the groups. A host whose group is too small to be a
 * workload of the fleet gets NO_GROUP. */
group_list workloads_assign(const host_list *hosts);
#endif
