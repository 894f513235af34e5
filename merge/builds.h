/* Sorts the inputs of --onto by build, and sums each build on its own. */
#ifndef MERGE_BUILDS_H
#define MERGE_BUILDS_H
#include "format/load.h"
#include "sum/block_sum.h"

/* In `profile-origin`: this profile holds functions of other builds than the one that it names. */
#define CARRIED_ORIGIN "boltprof-merge --onto"

struct build {
  struct header header;
  struct block_sum *sum;
};

struct builds {
  struct build target; /* The TARGET file, which only names the build. */
  struct build own;    /* The inputs of that build. */
  ARRAY(struct build) others;
};

/* Reads TARGET with `loader`. The result must be freed even if this fails. */
bool builds_start(struct builds *builds, struct loader *loader, const char *target,
                  string_list *warnings, struct error *err);
/* Adds the file that `loader` has just read to the first build that it fits. */
bool builds_add(struct builds *builds, struct loader *loader, struct weight weight,
                struct error *err);
void builds_free(struct builds *builds);

/* True if both headers have the same build-id or none, and the same kind of hashes. */
bool build_has_identity(const struct header *a, const struct header *b);
#endif
