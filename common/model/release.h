/* What the tables in model/schema.h imply about BOLT's releases. */
#ifndef MODEL_RELEASE_H
#define MODEL_RELEASE_H
#include "cli/options.h"
#include "model/header.h"
#include "model/schema.h"

#define RELEASE_ENUMERATOR(number, traits) RELEASE_##number = (number),
enum { RELEASES(RELEASE_ENUMERATOR) RELEASE_END, RELEASE_FIRST = RELEASE_15 };

/* A bit for each release. */
typedef uint32_t release_set;
#define EVERY_RELEASE ((release_set)((1U << (RELEASE_END - RELEASE_FIRST)) - 1))

static inline release_set release_bit(unsigned release) {
  return 1U << (release - RELEASE_FIRST);
}

/* Those with any of `traits`. */
release_set releases_with(unsigned traits);
release_set releases_knowing(enum key key);
/* Those that can give a binary's functions the hashes of a YAML profile with this header. For
 * std-hash that is true of the writer alone, which the file does not name. */
release_set releases_hashing_like(const struct header *header, bool has_block_hashes);

/* Adds "15, 16", "19-22" or "none". */
void releases_describe(struct text *out, release_set releases);

option_setter option_release; /* unsigned */
#endif
