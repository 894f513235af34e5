/* Groups YAML hosts by build. A variant is a function's name with one hash, or the build-id with
 * one value; hosts of one build never have two variants of one name between them. */
#ifndef CHECK_HASH_BUILDS_H
#define CHECK_HASH_BUILDS_H
#include "check/host.h"
#include "sum/block_set.h"

/* Zero is empty. */
struct hash_builds {
  struct names names, build_ids;
  struct index index;
  ARRAY(struct variant) variants;
  ARRAY(uint32_t *) builds; /* For each name: the variant that the build has, plus one, or 0. */
};

/* Notes the host's variants. One thread at a time. */
void hash_builds_observe(struct hash_builds *self, struct host *host, const struct block_set *set,
                         const char *build_id);
/* Gives each host a label as its `build`. */
void hash_builds_assign(struct hash_builds *self, const host_list *hosts);
/* Says how the host differs from the build with this label. */
void hash_builds_explain(const struct hash_builds *self, const struct host *host, uint32_t label,
                         struct text *out);
void hash_builds_free(struct hash_builds *self);
#endif
