/* --fleet: compares the files with each other, and finds the hosts that stand out. */
#ifndef CHECK_COMPARE_FLEET_H
#define CHECK_COMPARE_FLEET_H
#include "check/compare/halves.h"
#include "format/load.h"

#include <pthread.h>

/* The gravest first. A host is named once, for the first that applies. */
enum outlier_kind {
  OUTLIER_DAMAGED,
  OUTLIER_FORMAT,
  OUTLIER_BUILD,
  OUTLIER_WEIGHT,
  OUTLIER_WORKLOAD,
  OUTLIER_EMPTY
};

struct outlier {
  const struct host *host;
  enum outlier_kind kind;
  double degree; /* Ranks those of one kind. */
  char *reason;
};

struct fleet {
  struct host *hosts; /* Numbered like the reports. */
  size_t host_count;

  /* From fleet_compare(). The workloads are those of the largest build. */
  group_list builds, workloads;
  ARRAY(struct outlier) outliers;
  double settled; /* From halves_overlap(). */

  struct symbol_weights *scratch; /* For each thread. */
  unsigned threads;
  struct halves *halves;
  pthread_mutex_t lock; /* For the rest. */
  struct host_format *formats;
};

struct fleet *fleet_new(size_t hosts, unsigned threads);
/* Takes the file that the thread's loader has just read. Call it once for every position.
 * The report outlives the fleet. */
void fleet_observe(struct fleet *fleet, size_t position, unsigned thread,
                   const struct loader *loader, const struct report *report);
/* After all hosts have been observed, with the loaders that read them. */
void fleet_compare(struct fleet *fleet, struct loader *loaders);
/* Takes NULL too. */
void fleet_free(struct fleet *fleet);
/* "damaged", "format", "build", "weight", "workload" or "empty". */
const char *outlier_kind_name(enum outlier_kind kind);
#endif
