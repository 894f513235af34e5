/* The file that a loader has just read, for those who judge it before it is added to a sum. */
#ifndef SUM_FILE_VIEW_H
#define SUM_FILE_VIEW_H
#include "sum/block_set.h"
#include "sum/record_sum.h"
#include "sum/trace_sum.h"

/* Valid until the file is committed or the next one is read. The pointer for the header's kind of
 * location is set and the others are NULL; a log of function dumps sets none. */
struct file_view {
  const struct header *header;
  /* The file is its `pending` records. The sum is the loader's own, so the numbers of slots and
   * symbols hold from file to file. */
  const struct record_sum *records;
  const struct block_set *blocks; /* All documents together. A name may repeat. */
  const struct trace_sum *traces;
};

/* The file's total weight, as profile_measure() would give it. */
static inline uint64_t file_view_weight(const struct file_view *file) {
  if (file->records)
    return record_sum_pending_weight(file->records);
  if (file->blocks)
    return block_set_weight(file->blocks, file->header->samples);
  return file->traces ? trace_sum_weight(file->traces) : 0;
}

/* A copy of the file's counts as a profile, which leaves the file as it is. NULL if a YAML file has
 * one name with two kinds of code. */
struct profile *file_view_profile(const struct file_view *file, struct error *err);
#endif
