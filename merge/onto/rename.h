/* Gives a profile's functions the names that they have in another build, without the old binary. */
#ifndef MERGE_ONTO_RENAME_H
#define MERGE_ONTO_RENAME_H
#include "locate/counts.h"

/* The functions of a binary by the lasting part of their names. Threads may share it. */
struct namesakes {
  const struct binary *binary;
  struct namesake {
    uint64_t key;
    uint32_t function;
  } * list;
};

struct namesakes namesakes_index(const struct binary *binary);
void namesakes_free(struct namesakes *namesakes);

/* By function of the profile. */
struct renaming {
  uint32_t *functions; /* The binary's, or NO_FUNCTION. */
  enum fit *fits;
};

struct renaming renaming_find(const struct namesakes *namesakes, const struct profile *profile);
void renaming_free(struct renaming *renaming);

/* For YAML, in place. A function that has no namesake keeps its name, unless that is now taken. */
void rename_blocks(struct profile *profile, const struct binary *binary,
                   const struct renaming *renaming);
/* Sets, by function, whether the binary has its name and nothing contradicts the code. */
void find_fitting(const struct profile *profile, const struct binary *binary, bool *fitting);
/* For fdata: a new profile of the functions that fit. The calls that the others make still count
 * for their callees. */
struct profile *rename_records(const struct profile *profile, const struct binary *binary,
                               const struct renaming *renaming);
#endif
