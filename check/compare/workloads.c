/* Hosts whose sketches lie within a radius of each other are of one workload, and so are those that
 * a chain of such steps joins. The radius follows the usual distance between neighbours. To stay
 * linear, each host is compared only with a bounded number of earlier ones, the leaders. */
#include "check/compare/workloads.h"

/* Resampled hosts of one workload lay 0.005 apart, and a compiler's jobs 0.07 or more. */
static const double least_radius = 0.04, largest_radius = 0.5;

enum {
  SPREAD_FACTOR = 4, /* The radius, over the usual distance to a nearest neighbour. */
  SPREAD_SAMPLE = 63,
  MOST_LEADERS = 512,
  MOST_CLOSE_LEADERS = 128, /* Beyond these, only a host that is far from all becomes one. */
};

struct clusters {
  double radius;
  const struct host *leaders[MOST_LEADERS];
  uint32_t parents[MOST_LEADERS]; /* A forest of the leaders that are joined. */
  uint32_t leader_count;
};

static double median(double *numbers, size_t count) {
  sort(numbers, count, sizeof *numbers, compare_doubles);
  return numbers[(count - 1) / 2];
}

/* Noisier hosts say too little to shape a group: they only join one. */
static double noise_limit(const host_list *hosts) {
  double *noises = allocate(hosts->count, sizeof *noises);
  for (size_t i = 0; i < hosts->count; i++)
    noises[i] = hosts->items[i]->sketch.noise;
  double usual = median(noises, hosts->count);
  free(noises);
  return MAX(least_radius / 2, usual);
}

/* The usual distance from a host to its nearest neighbour, if that is enough to matter. */
static double spread_of(const host_list *hosts) {
  double nearest[SPREAD_SAMPLE];
  size_t count = MIN(hosts->count, SPREAD_SAMPLE);
  for (size_t s = 0; s < count; s++) {
    const struct host *host = hosts->items[s * hosts->count / count];
    nearest[s] = 1;
    for (size_t i = 0; i < hosts->count && nearest[s] * SPREAD_FACTOR > least_radius; i++) {
      double distance = sketch_distance(&host->sketch, &hosts->items[i]->sketch);
      if (hosts->items[i] != host && distance < nearest[s])
        nearest[s] = distance;
    }
  }
  return median(nearest, count);
}

static uint32_t root_of(struct clusters *clusters, uint32_t leader) {
  while (clusters->parents[leader] != leader)
    leader = clusters->parents[leader] = clusters->parents[clusters->parents[leader]];
  return leader;
}

/* Joins all leaders within the host's reach. Returns one of them, or NO_GROUP. */
static uint32_t shape(struct clusters *clusters, const struct host *host) {
  uint32_t root = NO_GROUP;
  bool is_covered = false;
  for (uint32_t i = 0; i < clusters->leader_count; i++) {
    double distance = sketch_distance(&host->sketch, &clusters->leaders[i]->sketch);
    if (distance > clusters->radius)
      continue;
    is_covered |= distance <= clusters->radius / SPREAD_FACTOR;
    uint32_t other = root_of(clusters, i);
    clusters->parents[other] = root = root == NO_GROUP ? other : root;
  }
  uint32_t next = clusters->leader_count;
  if (is_covered || next >= (root == NO_GROUP ? MOST_LEADERS : MOST_CLOSE_LEADERS))
    return root;
  clusters->leaders[clusters->leader_count++] = host;
  return clusters->parents[next] = root == NO_GROUP ? next : root;
}

/* The nearest leader that the host's noise can explain, or NO_GROUP. */
static uint32_t follow(const struct clusters *clusters, const struct host *host) {
  uint32_t nearest = NO_GROUP;
  double least = clusters->radius + host->sketch.noise;
  for (uint32_t i = 0; i < clusters->leader_count; i++) {
    double distance = sketch_distance(&host->sketch, &clusters->leaders[i]->sketch);
    if (distance <= least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

static bool is_small(size_t size, size_t largest, size_t hosts) {
  enum { ALWAYS_FEW = 4, ALWAYS_MANY = 50, FEW_PERCENT = 6 };
  return 3 * size <= largest &&
         (size <= ALWAYS_FEW || (size < ALWAYS_MANY && 100 * size < FEW_PERCENT * hosts));
}

static void dissolve_small(const host_list *hosts, group_list *groups) {
  size_t kept = 0, members = 0;
  while (kept < groups->count &&
         !is_small(groups->items[kept].size, groups->items[0].size, hosts->count))
    members += groups->items[kept++].size;
  /* Where most hosts are unlike the rest, none stands out. */
  if (2 * members <= hosts->count)
    return;
  groups->count = kept;
  for (size_t i = 0; i < hosts->count; i++)
    if (hosts->items[i]->workload >= kept)
      hosts->items[i]->workload = NO_GROUP;
}

static int compare_groups(const void *left, const void *right) {
  const struct group *a = left, *b = right;
  return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->first, b->first);
}

/* Makes a group of each number in use, and renumbers the hosts so that 0 is the largest. */
static group_list rank_workloads(const host_list *hosts) {
  group_list groups = {0};
  for (size_t i = 0; i < hosts->count; i++)
    group_add(&groups, hosts->items[i]->workload, hosts->items[i]);
  uint32_t *ranks = allocate(groups.count, sizeof *ranks);
  sort(groups.items, groups.count, sizeof *groups.items, compare_groups);
  while (groups.count > 0 && groups.items[groups.count - 1].size == 0)
    groups.count--;
  for (uint32_t rank = 0; rank < groups.count; rank++)
    ranks[groups.items[rank].first->workload] = rank;
  for (size_t i = 0; i < hosts->count; i++)
    hosts->items[i]->workload = ranks[hosts->items[i]->workload];
  free(ranks);
  return groups;
}

group_list workloads_assign(const host_list *hosts) {
  double spread = spread_of(hosts), limit = noise_limit(hosts);
  struct clusters clusters = {MIN(MAX(SPREAD_FACTOR * spread, least_radius), largest_radius)};
  for (size_t i = 0; i < hosts->count; i++)
    if (hosts->items[i]->sketch.noise <= limit)
      hosts->items[i]->workload = shape(&clusters, hosts->items[i]);
  uint32_t next_label = MOST_LEADERS;
  for (size_t i = 0; i < hosts->count; i++) {
    struct host *host = hosts->items[i];
    uint32_t leader = host->sketch.noise <= limit ? host->workload : follow(&clusters, host);
    host->workload = leader == NO_GROUP ? next_label++ : root_of(&clusters, leader);
  }
  group_list groups = rank_workloads(hosts);
  /* In a fleet as diverse as the largest radius, lying outside it means nothing. */
  if (SPREAD_FACTOR * (spread - limit) < largest_radius)
    dissolve_small(hosts, &groups);
  return groups;
}
