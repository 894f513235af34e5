/* One thread's means of reading file after file, of whatever format, and of adding them up. */
#ifndef FORMAT_LOADER_H
#define FORMAT_LOADER_H
#include "format/reader.h"

struct loader {
  /* Of the file last read. */
  struct input in;
  struct read_log log;
  struct header header;
  enum profile_format format; /* As detected, even if the file has faults or no records. */

  void *readers[FORMAT_COUNT];
};

/* Makes `count` loaders that add to one result. `options` outlives them. */
struct loader *loaders_new(unsigned count, const struct reader_options *options);
void loaders_free(struct loader *loaders, unsigned count);

/* Reads a file into scratch space. `path` must outlive the loaders and their profile. */
bool loader_read(struct loader *loader, const char *path, struct error *err);
/* The reader that holds the file last read. */
static inline void *loader_reader(const struct loader *loader) {
  return loader->readers[loader->format];
}
/* Adds what a user should know about the file last read, though it was accepted. */
void loader_warn(const struct loader *loader, string_list *warnings);
/* The total weight of the file last read. */
uint64_t loader_weigh(const struct loader *loader);
/* Adds the file last read to the result. Fails only if it conflicts with an earlier one. */
bool loader_commit(struct loader *loader, struct weight weight, struct error *err);

/* After all threads have ended: makes the profile, which takes over `header`. */
struct profile *loaders_finish(struct loader *loaders, unsigned count, struct header *header,
                               string_list *warnings);
/* Adds the warnings about a finished profile as a whole. */
void loader_warn_of_result(const struct profile *profile, bool saturated, string_list *warnings);
#endif
