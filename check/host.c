#include "check/host.h"

static uint32_t *label_of(struct host *host, size_t offset) {
  return (uint32_t *)((char *)host + offset);
}

static int compare_groups(const void *left, const void *right) {
  const struct group *a = left, *b = right;
  return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->first, b->first);
}

group_list hosts_rank(const host_list *hosts, size_t offset) {
  group_list groups = {0};
  for (size_t i = 0; i < hosts->count; i++) {
    uint32_t label = *label_of(hosts->items[i], offset);
    if (label == NO_GROUP)
      continue;
    ARRAY_EXTEND(groups, (size_t)label + 1);
    if (groups.items[label].size++ == 0)
      groups.items[label] = (struct group){1, hosts->items[i], label};
  }
  uint32_t *ranks = allocate(groups.count, sizeof *ranks);
  sort(groups.items, groups.count, sizeof *groups.items, compare_groups);
  while (groups.count > 0 && groups.items[groups.count - 1].size == 0)
    groups.count--;
  for (uint32_t rank = 0; rank < groups.count; rank++)
    ranks[groups.items[rank].label] = rank;
  for (size_t i = 0; i < hosts->count; i++) {
    uint32_t *label = label_of(hosts->items[i], offset);
    if (*label != NO_GROUP)
      *label = ranks[*label];
  }
  free(ranks);
  return groups;
}
