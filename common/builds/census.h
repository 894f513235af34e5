/* Applies the rule of builds/builds.h to a fleet, while its files are read. No answer depends on
 * the names of the files, on their order or on the threads. */
#ifndef BUILDS_CENSUS_H
#define BUILDS_CENSUS_H
#include "base/map.h"
#include "builds/signature.h"
#include "sum/file_view.h"

/* Stands for all files with one signature. */
struct census_file {
  struct richness {
    uint64_t facts, hash; /* How many it has, and their sum. Orders files by content alone. */
  } richness;
  const char *name, *build_id; /* The second is NULL if unknown. */
  size_t position;

  uint64_t *bits; /* One for each fact. NULL once the file is no longer needed. */
  size_t words;
  uint64_t held; /* For how many facts it is the richest file. */
  UT_hash_handle hh;
};

/* For sort() on pointers to files: the richest first. */
int census_file_order(const void *left, const void *right);

/* For files whose headers agree, read by `loaders` different loaders. Unless `keeps_all` is set,
 * memory follows the code that ran and not the number of files, and it is left to the block sum to
 * refuse two hashes under one name. */
struct census *census_new(unsigned loaders, bool keeps_all);
/* Takes NULL too. */
void census_free(struct census *census);

/* Takes the file that loader number `number` has just read. Threads may add at once. `name`
 * outlives the census. Of files with
 * one signature, messages name the one with the least `position`. The result is NULL only without
 * `keeps_all`. */
struct census_file *census_add(struct census *census, unsigned number, const struct file_view *view,
                               const char *name, size_t position);

/* Once, after all files are added: looks for two of different builds. */
bool census_find_conflict(struct census *census, struct census_file *pair[2]);
/* After census_find_conflict(), for a file that it gave, or any with `keeps_all`. */
struct signature census_signature(const struct census *census, const struct census_file *file);
#endif
