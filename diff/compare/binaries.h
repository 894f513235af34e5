/* The binaries that the two profiles were recorded on. Either or both may be absent. */
#ifndef DIFF_BINARIES_H
#define DIFF_BINARIES_H
#include "binary/source_lines.h"
#include "diff/settings.h"
#include "locate/counts.h"
#include "match/code/functions.h"

struct side_binary {
  struct binary *binary; /* NULL if there is none; then so is the rest. */
  struct locator locator;
  struct source_lines *lines;
};

/* Zero has none. */
struct binaries {
  struct side_binary sides[SIDES];
  struct binary_matching matching; /* With both, after binaries_match(). */
  bool *none_wanted;
};

/* Two threads may each open a side. Two sides may also be one, copied before binaries_locate(). */
bool binaries_open(struct binaries *binaries, enum side side, const char *path, struct error *err);
/* Lays each profile over its binary, and fails if it was plainly not recorded on it. The profiles
 * must outlive `binaries`. */
bool binaries_locate(struct binaries *binaries, const struct settings *settings,
                     struct profile *const profiles[SIDES], string_list *warnings,
                     struct error *err);
void binaries_free(struct binaries *binaries);

static inline bool binaries_both(const struct binaries *binaries) {
  return binaries->sides[OLD].binary && binaries->sides[NEW].binary;
}

/* Corrects `matching` by the symbols of both binaries, and pairs those in turn. */
void binaries_match(struct binaries *binaries, struct matching *matching, unsigned threads);

/* The graph of the profile's function with this index; NULL if there is none. */
const struct cfg *binaries_cfg(const struct binaries *binaries, enum side side, uint32_t function);
/* The source line at an offset in it; `file` is NULL if none is known. */
struct source_line binaries_source(const struct binaries *binaries, enum side side,
                                   uint32_t function, uint64_t offset);
#endif
