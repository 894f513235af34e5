/* Joins YAML profiles of several builds into one for the target's, without the old binaries. */
#ifndef MERGE_ONTO_YAML_JOIN_H
#define MERGE_ONTO_YAML_JOIN_H
#include "format/reader.h"

struct yaml_part {
  struct profile *profile;
  bool *current; /* By function: it is known to have the target's code. */
  bool renamed;  /* Its functions have the target's names already. */
  bool is_other; /* It is not wholly of the target's build, so its weight is reported. */
};

struct yaml_join {
  ARRAY(struct yaml_part) parts;
  struct yaml_part target; /* Lends names and shapes, never counts. Its profile may be NULL. */
  struct header header;    /* Of the result. */
  uint64_t magnification;  /* The parts' counts are this many times too large. */
  const struct reader_options *reader;

  /* Results: the weight of the other builds, by what became of it. */
  uint64_t exact, rescaled, left;
  bool has_old_code, saturated;
};

/* Leaves the parts' profiles fit only to be freed. */
struct profile *yaml_join_run(struct yaml_join *join, struct error *err);
#endif
