/* Sorts YAML inputs of --onto by build, without their binaries, and sums each build on its own. */
#ifndef MERGE_ONTO_YAML_BUILDS_H
#define MERGE_ONTO_YAML_BUILDS_H
#include "format/load.h"

struct yaml_build {
  struct header header;
  struct block_sum *sum;
  bool fits_target; /* It has the target's build-id, and no function with other code. */
};

/* Zero is empty, and has no target. */
struct yaml_builds {
  struct yaml_build target; /* A profile that only names the build. */
  ARRAY(struct yaml_build) list;
};

/* Reads the target with `loader`. */
bool yaml_builds_aim(struct yaml_builds *builds, struct loader *loader, const char *target,
                     string_list *warnings, struct error *err);
/* Adds the file that `loader` has just read to the first build that it fits. */
bool yaml_builds_add(struct yaml_builds *builds, struct loader *loader, struct weight weight,
                     struct error *err);
/* Adds the warnings about the inputs' keys. */
void yaml_builds_warn(const struct yaml_builds *builds, const string_list *sum_keys,
                      string_list *warnings);
/* Multiplies all sums by a factor that keeps their fractions from being rounded away, and returns
 * it. */
uint64_t yaml_builds_magnify(struct yaml_builds *builds);
/* Spends the build's sum. Sets `*saturated` if a count was cut. */
struct profile *yaml_build_finish(struct yaml_build *build, bool *saturated);
void yaml_builds_free(struct yaml_builds *builds);
#endif
