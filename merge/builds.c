#include "merge/builds.h"

static bool require_yaml(const struct loader *loader, struct error *err) {
  if (loader->header.format == FORMAT_YAML)
    return true;
  if (loader->header.format == FORMAT_EMPTY)
    return error_at(err, loader->log.file, 0,
                    "--onto needs a YAML profile, and this file is empty");
  return error_at(err, loader->log.file, 0,
                  "--onto needs YAML, since %s has no hashes; convert each build's profile with "
                  "'llvm-bolt BINARY -data PROFILE -w PROFILE.yaml -o /dev/null'",
                  format_name(loader->header.format));
}

static bool add_to(struct build *build, struct loader *loader, struct weight weight,
                   struct error *err) {
  if (!header_agrees(&build->header, &loader->header, err))
    return false;
  header_add(&build->header, &loader->header);
  return loader_commit_to(loader, build->sum, weight, err);
}

bool builds_start(struct builds *builds, struct loader *loader, const char *target,
                  string_list *warnings, struct error *err) {
  *builds = (struct builds){{.sum = block_sum_new()}, {.sum = block_sum_new()}};
  if (!loader_read(loader, target, err) || !require_yaml(loader, err))
    return false;
  loader_warn(loader, warnings);
  return add_to(&builds->target, loader, WEIGHT_ONE, err);
}

bool build_has_identity(const struct header *a, const struct header *b) {
  return header_hashes_comparable(a, b) &&
         strcmp(a->build_id ? a->build_id : "", b->build_id ? b->build_id : "") == 0;
}

static bool was_carried(const struct header *header) {
  for (size_t i = 0; i < header->origins.count; i++)
    if (strcmp(header->origins.items[i], CARRIED_ORIGIN) == 0)
      return true;
  return false;
}

static bool fits(const struct build *build, const struct block_set *set) {
  struct error ignored;
  return block_sum_fits(build->sum, set, &ignored);
}

/* An earlier result of --onto may hold stale functions under the target's build-id. So it never
 * speaks for that build, and as TARGET it yields to the files that BOLT wrote. */
static bool is_own(const struct builds *builds, const struct header *header,
                   const struct block_set *set) {
  const struct header *target = &builds->target.header;
  bool named = target->build_id && strcmp(target->build_id, "<unknown>") != 0;
  return build_has_identity(target, header) && !was_carried(header) && fits(&builds->own, set) &&
         ((named && was_carried(target)) || fits(&builds->target, set));
}

static struct build *find_other(struct builds *builds, const struct header *header,
                                const struct block_set *set) {
  for (size_t i = 0; i < builds->others.count; i++) {
    struct build *build = &builds->others.items[i];
    if (build_has_identity(&build->header, header) && fits(build, set))
      return build;
  }
  struct build *build = ARRAY_PUSH(builds->others);
  *build = (struct build){.sum = block_sum_new()};
  return build;
}

bool builds_add(struct builds *builds, struct loader *loader, struct weight weight,
                struct error *err) {
  if (!require_yaml(loader, err))
    return false;
  /* Other hashes and block orders can be carried over; another kind of count cannot. */
  struct header counts = loader->header;
  counts.dfs_order = builds->target.header.dfs_order;
  counts.xxh3 = builds->target.header.xxh3;
  if (!header_agrees(&builds->target.header, &counts, err))
    return false;
  const struct block_set *set = loader->file.blocks;
  bool own = is_own(builds, &loader->header, set);
  return add_to(own ? &builds->own : find_other(builds, &loader->header, set), loader, weight, err);
}

static void build_free(struct build *build) {
  header_free(&build->header);
  block_sum_free(build->sum);
}

void builds_free(struct builds *builds) {
  build_free(&builds->target);
  build_free(&builds->own);
  for (size_t i = 0; i < builds->others.count; i++)
    build_free(&builds->others.items[i]);
  free(builds->others.items);
}
