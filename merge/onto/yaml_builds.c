#include "merge/onto/yaml_builds.h"

#include "merge/onto/provenance.h"

enum { MOST_MAGNIFICATION = 1000000 };

static bool require_yaml(const struct loader *loader, struct error *err) {
  if (loader->header.format == FORMAT_YAML)
    return true;
  if (loader->header.format == FORMAT_EMPTY)
    return error_at(err, loader->log.file, 0,
                    "--onto needs a binary or a YAML profile, and this file is empty");
  return error_at(err, loader->log.file, 0,
                  "--onto needs YAML or binaries, since %s has no hashes; give it the new binary, "
                  "and --binary the old one, or convert each build's profile with "
                  "'llvm-bolt BINARY -data PROFILE -w PROFILE.yaml -o /dev/null'",
                  format_name(loader->header.format));
}

static bool add_to(struct yaml_build *build, struct loader *loader, struct weight weight,
                   struct error *err) {
  if (!header_agrees(&build->header, &loader->header, err))
    return false;
  header_add(&build->header, &loader->header);
  return loader_commit_to(loader, build->sum, weight, err);
}

bool yaml_builds_aim(struct yaml_builds *builds, struct loader *loader, const char *target,
                     string_list *warnings, struct error *err) {
  if (!loader_read(loader, target, err) || !require_yaml(loader, err))
    return false;
  loader_warn(loader, warnings);
  builds->target.sum = block_sum_new();
  return add_to(&builds->target, loader, WEIGHT_ONE, err);
}

static bool fits(const struct yaml_build *build, const struct loader *loader) {
  struct error ignored;
  return have_one_identity(&build->header, &loader->header) &&
         block_sum_fits(build->sum, loader->file.blocks, &ignored);
}

bool yaml_builds_add(struct yaml_builds *builds, struct loader *loader, struct weight weight,
                     struct error *err) {
  if (!require_yaml(loader, err))
    return false;
  /* Other hashes and block orders can be carried over; another kind of count cannot. */
  struct header counts = loader->header;
  if (builds->target.sum || builds->list.count > 0) {
    const struct yaml_build *first = builds->target.sum ? &builds->target : builds->list.items;
    counts.dfs_order = first->header.dfs_order;
    counts.xxh3 = first->header.xxh3;
    if (!header_agrees(&first->header, &counts, err))
      return false;
  }
  bool fits_target = builds->target.sum && fits(&builds->target, loader);
  /* An earlier result stays alone, since a sum would lose what its fids tell. */
  for (size_t i = 0; i < builds->list.count && !was_carried(&loader->header); i++) {
    struct yaml_build *build = &builds->list.items[i];
    if (build->fits_target == fits_target && !was_carried(&build->header) && fits(build, loader))
      return add_to(build, loader, weight, err);
  }
  struct yaml_build *build = ARRAY_PUSH(builds->list);
  *build = (struct yaml_build){.sum = block_sum_new(), .fits_target = fits_target};
  return add_to(build, loader, weight, err);
}

void yaml_builds_warn(const struct yaml_builds *builds, const string_list *sum_keys,
                      string_list *warnings) {
  struct block_sum *notes = block_sum_new();
  for (size_t i = 0; i < builds->list.count; i++) {
    block_set_add_notes(&notes->set, &builds->list.items[i].sum->set, NULL);
    notes->block_hashes_vary |= builds->list.items[i].sum->block_hashes_vary;
  }
  block_sum_warn(notes, sum_keys, warnings);
  block_sum_free(notes);
}

uint64_t yaml_builds_magnify(struct yaml_builds *builds) {
  uint64_t bound = 0, factor = MOST_MAGNIFICATION;
  for (size_t i = 0; i < builds->list.count; i++)
    bound = count_add(bound, block_sum_largest(builds->list.items[i].sum));
  /* Rescaling may pile a function's whole weight on one edge, so leave room. */
  while (factor > 1 && count_multiply(bound, factor) > COUNT_MAX >> 16)
    factor /= 10;
  for (size_t i = 0; i < builds->list.count; i++)
    block_sum_magnify(builds->list.items[i].sum, factor);
  return factor;
}

struct profile *yaml_build_finish(struct yaml_build *build, bool *saturated) {
  struct profile *profile = profile_new();
  header_add(&profile->header, &build->header);
  block_sum_to_profile(build->sum, profile, saturated);
  return profile;
}

static void build_free(struct yaml_build *build) {
  header_free(&build->header);
  block_sum_free(build->sum);
}

void yaml_builds_free(struct yaml_builds *builds) {
  build_free(&builds->target);
  for (size_t i = 0; i < builds->list.count; i++)
    build_free(&builds->list.items[i]);
  free(builds->list.items);
}
