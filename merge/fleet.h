/* Merges many files on many threads. The result does not depend on their order or on the threads.
 */
#ifndef MERGE_FLEET_H
#define MERGE_FLEET_H
#include "format/reader.h"
#include "io/file_list.h"
#include "merge/binaries.h"

struct fleet_options {
  unsigned threads; /* 0 for all usable cores. */
  bool skip_bad, allow_mixed_builds, normalize;
  /* The profile or binary to merge onto, or NULL. A binary is also the first in `binary`. */
  const char *onto;
  struct binary_options binary;
  struct reader_options reader;
};

/* Sorts and merges `inputs`, which must outlive the profile. Adds whole lines to `messages`, even
 * when it fails and returns NULL. */
struct profile *fleet_merge(struct file_list *inputs, const struct fleet_options *options,
                            string_list *messages, struct error *err);
#endif
