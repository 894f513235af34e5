/* Gathers function dumps into a profile. */
#ifndef FORMAT_DUMP_PROFILE_H
#define FORMAT_DUMP_PROFILE_H
#include "format/dump/listing.h"
#include "model/builder.h"

/* Zero is empty. */
struct dump_profile {
  struct builder builder;
  uint64_t edge_weight;
  bool counts_inner_blocks; /* Some block that is no entry has a count. */

  struct dump_graph graph;
  struct dump_listing listing;
};

/* Adds a function whose name is new. On failure, `err` has "FILE:LINE: reason". */
bool dump_profile_add(struct dump_profile *dumps, struct line name, const char *pass,
                      const struct dump_lines *lines, const char *file, struct error *err);
/* True if blocks have counts and edges have none, as after attaching plain samples. */
bool dump_profile_is_sampled(const struct dump_profile *dumps);
/* Moves the functions into `profile`, which has none. */
void dump_profile_finish(struct dump_profile *dumps, struct profile *profile);
/* Leaves it empty and usable. */
void dump_profile_free(struct dump_profile *dumps);
#endif
