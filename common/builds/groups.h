/* Sorts the files of a census by build. */
#ifndef BUILDS_GROUPS_H
#define BUILDS_GROUPS_H
#include "builds/census.h"

struct build_member {
  const struct census_file *file;
  uint32_t build; /* The one with the most members is 0. */
  char *reason;   /* How it differs from build 0, for the caller to free; NULL in build 0. */
};

/* Fills in all but the `file` of each member. The census keeps all, and takes no more files. Two
 * build-ids are two builds here, even if their code shows no difference. */
void builds_group(struct census *census, struct build_member *members, size_t count);
#endif
