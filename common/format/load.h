/* The one way to read profiles, whose format is told by their content. profile_load() loads one.
 * To judge or add up many, each thread takes a loader and feeds it file after file. */
#ifndef FORMAT_LOAD_H
#define FORMAT_LOAD_H
#include "format/reader.h"
#include "sum/block_sum.h"

/* Loads `path` ("-" is standard input), which must outlive the profile. Adds whole messages to
 * `warnings`. On failure returns NULL, with "FILE:LINE: reason" in `err`. Threads may load
 * different files at once. A file without records gives a profile of FORMAT_EMPTY. */
struct profile *profile_load(const char *path, const struct reader_options *options,
                             string_list *warnings, struct error *err);

/* The same for an input of which nothing has been consumed. It is freed. */
struct profile *profile_load_input(struct input *in, string_list *warnings, struct error *err);

struct loader {
  /* Of the file last read. */
  struct input in;
  struct lint_log log;
  struct header header;
  struct file_view file;
  enum profile_format format; /* As detected, even if the file has faults or no records. */

  /* Private. */
  void *readers[FORMAT_COUNT];
  const struct reader_options *options;
  unsigned threads; /* For one file. */
};

/* Makes `count` loaders that add to one result. `options` outlives them. */
struct loader *loaders_new(unsigned count, const struct reader_options *options);
void loaders_free(struct loader *loaders, unsigned count);

/* Reads a file into scratch space. `path` must outlive the loaders and their profile; it is NULL if
 * the caller has opened `in`. */
bool loader_read(struct loader *loader, const char *path, struct error *err);
/* Adds what a user should know about the file last read, though it was accepted. */
void loader_warn(const struct loader *loader, string_list *warnings);
/* Adds the file last read to the result. Fails only if it conflicts with an earlier one. */
bool loader_commit(struct loader *loader, struct weight weight, struct error *err);
/* The same for a file of blocks, but to a sum of the caller's. */
bool loader_commit_to(struct loader *loader, struct block_sum *sum, struct weight weight,
                      struct error *err);

/* After all threads have ended: makes the profile, which takes over `header`. */
struct profile *loaders_finish(struct loader *loaders, unsigned count, struct header *header,
                               string_list *warnings);
/* Adds the warnings about a finished profile as a whole. */
void loader_warn_of_result(const struct profile *profile, bool saturated, string_list *warnings);
#endif
