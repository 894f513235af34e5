/* Finds the hosts that stand out. The fleet is narrowed step by step: to the files without damage,
 * to their most common format, to its largest build, and to that build's workloads. A host that
 * drops out on the way is an outlier, and so is one that outweighs the others of its workload. */
#include "builds/groups.h"
#include "check/compare/fleet.h"
#include "check/compare/workloads.h"
#include "report/figures.h"

#include <inttypes.h>

/* Hosts of different workloads differ in weight by nature, so they are allowed more. */
enum { HEAVY_AMONG_ALIKE = 20, HEAVY_AMONG_UNLIKE = 150, LEAST_PEERS = 3 };

const char *outlier_kind_name(enum outlier_kind kind) {
  static const char *const names[] = {"damaged", "format", "build", "weight", "workload", "empty"};
  return names[kind];
}

/* Empties `reason`. */
static void add_outlier(struct fleet *fleet, const struct host *host, enum outlier_kind kind,
                        double degree, struct text *reason) {
  *ARRAY_PUSH(fleet->outliers) =
      (struct outlier){host, kind, degree, copy_string(text_string(reason))};
  text_free(reason);
}

static void describe_damage(const struct report *report, struct text *reason) {
  const struct finding *worst = NULL;
  for (size_t i = 0; i < report->findings.count; i++)
    if (!worst || report->findings.items[i].severity > worst->severity)
      worst = &report->findings.items[i];
  text_add_string(reason, "damaged: ");
  if (!report->unreadable && worst && worst->line)
    text_add_format(reason, "line %" PRIu64 ": ", worst->line);
  text_add_string(reason, report->unreadable ? report->unreadable : worst ? worst->message : "");
}

static host_list keep_undamaged(struct fleet *fleet) {
  host_list hosts = {0};
  for (struct host *host = fleet->hosts; host < fleet->hosts + fleet->host_count; host++) {
    struct text reason = {0};
    if (host->weight) {
      *ARRAY_PUSH(hosts) = host;
    } else if (host->report->is_damaged || host->report->unreadable) {
      describe_damage(host->report, &reason);
      add_outlier(fleet, host, OUTLIER_DAMAGED, 0, &reason);
    } else {
      text_add_string(&reason, "empty: it counts no branch and no sample");
      add_outlier(fleet, host, OUTLIER_EMPTY, 0, &reason);
    }
  }
  return hosts;
}

static struct header header_of(const struct host *host) {
  struct header header = host->format->header;
  header.source = header.events_source = input_name(host->report->path);
  return header;
}

static void keep_main_format(struct fleet *fleet, host_list *hosts) {
  const struct host *example = hosts->items[0];
  for (size_t i = 0; i < hosts->count; i++)
    hosts->items[i]->format->hosts++;
  for (size_t i = 0; i < hosts->count; i++)
    if (hosts->items[i]->format->hosts > example->format->hosts)
      example = hosts->items[i];
  struct header usual = header_of(example);
  size_t kept = 0;
  for (size_t i = 0; i < hosts->count; i++) {
    struct host *host = hosts->items[i];
    struct header own = header_of(host);
    struct error conflict;
    struct text reason = {0};
    if (header_agrees(&usual, &own, &conflict)) {
      hosts->items[kept++] = host;
    } else {
      text_add_format(&reason, "another format: %s", conflict.message);
      add_outlier(fleet, host, OUTLIER_FORMAT, 0, &reason);
    }
  }
  hosts->count = kept;
}

/* Even a large second build stops a merge, so all of its hosts are named. */
static void keep_main_build(struct fleet *fleet, host_list *hosts) {
  struct build_member *members = allocate(hosts->count, sizeof *members);
  for (size_t i = 0; i < hosts->count; i++)
    members[i].file = hosts->items[i]->signature;
  builds_group(hosts->items[0]->format->census, members, hosts->count);
  size_t kept = 0;
  for (size_t i = 0; i < hosts->count; i++) {
    struct host *host = hosts->items[i];
    host->build = members[i].build;
    group_add(&fleet->builds, host->build, host);
    if (host->build == 0) {
      hosts->items[kept++] = host;
      continue;
    }
    struct text reason = {0};
    text_add_format(&reason, "another build: %s", members[i].reason);
    add_outlier(fleet, host, OUTLIER_BUILD, host->build, &reason);
    free(members[i].reason);
  }
  hosts->count = kept;
  free(members);
}

static void add_other_workload(struct fleet *fleet, const struct host *host) {
  double distance = 1;
  for (size_t i = 0; i < fleet->workloads.count; i++) {
    double to_group = sketch_distance(&host->sketch, &fleet->workloads.items[i].first->sketch);
    distance = MIN(distance, to_group);
  }
  struct text reason = {0};
  text_add_format(&reason,
                  "another workload: its functions' shares are about %.0f%% like those of the "
                  "nearest group",
                  100 * (1 - distance));
  add_outlier(fleet, host, OUTLIER_WORKLOAD, distance, &reason);
}

/* `peers` are sorted by weight. */
static double quartile(struct host *const *peers, size_t count, size_t which) {
  const struct host *host = peers[which * (count - 1) / 4];
  return (double)host->weight;
}

/* A host is heavy if it is far above the median, and either beyond
 * what the spread of its peers explains, or heavier than all of them together. */
static void find_heavy(struct fleet *fleet, struct host *const *peers, size_t count,
                       unsigned factor) {
  double median = quartile(peers, count, 2), total = 0;
  double upper = quartile(peers, count, 3);
  double spread = upper / quartile(peers, count, 1);
  for (size_t i = 0; i < count; i++)
    total += (double)peers[i]->weight;
  for (size_t i = 0; i < count; i++) {
    double weight = (double)peers[i]->weight;
    if (weight < factor * median ||
        (weight <= upper * spread * spread * spread && 2 * weight <= total))
      continue;
    struct text reason = {0};
    text_add_format(&reason,
                    "outweighs the rest: %s times the median weight, and %s of the total of the "
                    "%s hosts compared",
                    figure_count((uint64_t)MIN(weight / median, (double)COUNT_MAX)).text,
                    figure_share(weight / total).text, figure_count(count).text);
    add_outlier(fleet, peers[i], OUTLIER_WEIGHT, weight / median, &reason);
  }
}

/* A host's peers are those of its workload. Workloads with too few hosts form one pool. */
static uint32_t pool_of(const struct fleet *fleet, const struct host *host) {
  return fleet->workloads.items[host->workload].size < LEAST_PEERS ? NO_GROUP : host->workload;
}

static int compare_by_pool(const void *left, const void *right, void *fleet) {
  const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;
  if (pool_of(fleet, a) != pool_of(fleet, b))
    return COMPARE(pool_of(fleet, a), pool_of(fleet, b));
  return COMPARE(a->weight, b->weight);
}

static void compare_workloads(struct fleet *fleet, host_list *hosts) {
  fleet->workloads = workloads_assign(hosts);
  size_t kept = 0;
  for (size_t i = 0; i < hosts->count; i++) {
    if (hosts->items[i]->workload == NO_GROUP)
      add_other_workload(fleet, hosts->items[i]);
    else
      hosts->items[kept++] = hosts->items[i];
  }
  qsort_r(hosts->items, kept, sizeof(struct host *), compare_by_pool, fleet);
  for (size_t first = 0, end = 0; first < kept; first = end) {
    while (end < kept && pool_of(fleet, hosts->items[end]) == pool_of(fleet, hosts->items[first]))
      end++;
    if (end - first >= LEAST_PEERS)
      find_heavy(fleet, hosts->items + first, end - first,
                 pool_of(fleet, hosts->items[first]) == NO_GROUP ? HEAVY_AMONG_UNLIKE
                                                                 : HEAVY_AMONG_ALIKE);
  }
}

static int compare_outliers(const void *left, const void *right) {
  const struct outlier *a = left, *b = right;
  if (a->kind != b->kind)
    return COMPARE(a->kind, b->kind);
  return a->degree != b->degree ? COMPARE(b->degree, a->degree) : COMPARE(a->host, b->host);
}

void fleet_compare(struct fleet *fleet, struct loader *loaders) {
  host_list hosts = keep_undamaged(fleet);
  if (hosts.count > 0) {
    keep_main_format(fleet, &hosts);
    keep_main_build(fleet, &hosts);
    compare_workloads(fleet, &hosts);
  }
  free(hosts.items);
  fleet->settled = halves_overlap(fleet->halves, loaders, fleet->hosts, fleet->host_count);
  sort(fleet->outliers.items, fleet->outliers.count, sizeof(struct outlier), compare_outliers);
}
