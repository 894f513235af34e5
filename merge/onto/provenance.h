/* Which functions of a YAML profile are known to be of the build that its header names.
 *
 * In what BOLT wrote, all are. A result of --onto may also hold functions of older builds, for BOLT
 * to infer. It then says so in `profile-origin`, and numbers the two kinds in two ranges of fids.
 * BOLT takes any fids, whereas some releases reject a key of our own. */
#ifndef MERGE_ONTO_PROVENANCE_H
#define MERGE_ONTO_PROVENANCE_H
#include "model/profile.h"

#define CARRIED_ORIGIN "boltprof-merge --onto"
enum { FIRST_CURRENT_FID = 1000000000, FIRST_OLD_FID = 2000000000 };

static inline bool was_carried(const struct header *header) {
  return strings_have(&header->origins, CARRIED_ORIGIN);
}

static inline void set_carried(struct header *header, bool carried) {
  string_list origins = header->origins;
  header->origins = (string_list){0};
  for (size_t i = 0; i < origins.count; i++)
    if (strcmp(origins.items[i], CARRIED_ORIGIN) != 0)
      strings_add(&header->origins, origins.items[i]);
  if (carried)
    strings_insert(&header->origins, CARRIED_ORIGIN, strlen(CARRIED_ORIGIN));
  strings_free(&origins);
}

static inline bool is_current(const struct profile *profile, uint32_t function) {
  uint32_t fid = profile->functions[function].fid;
  return !was_carried(&profile->header) || (fid >= FIRST_CURRENT_FID && fid < FIRST_OLD_FID);
}

/* True if both headers have the same build-id or none, and the same kind of hashes. */
static inline bool have_one_identity(const struct header *a, const struct header *b) {
  return header_hashes_comparable(a, b) &&
         (build_ids_agree(a->build_id, b->build_id) ||
          (!build_id_is_known(a->build_id) && !build_id_is_known(b->build_id)));
}
#endif
