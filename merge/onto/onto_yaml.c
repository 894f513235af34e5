#include "merge/onto/onto_yaml.h"

#include "merge/onto/provenance.h"
#include "merge/onto/yaml_edit.h"
#include "merge/onto/yaml_join.h"

#include <inttypes.h>

static struct yaml_part start_part(struct profile *profile) {
  struct yaml_part part = {profile, allocate(profile->function_count, sizeof(bool))};
  for (uint32_t f = 0; f < profile->function_count; f++)
    part.current[f] = is_current(profile, f);
  return part;
}

/* A profile is of the target's build if it has its build-id, and nothing that both are sure of
 * differs. */
static bool is_of_target(const struct yaml_part *part, const struct yaml_part *target) {
  if (!have_one_identity(&part->profile->header, &target->profile->header))
    return false;
  for (uint32_t f = 0; f < part->profile->function_count; f++) {
    const struct function *function = &part->profile->functions[f];
    uint32_t same = profile_find(target->profile, function->name);
    if (part->current[f] && same != NO_FUNCTION && target->current[same] &&
        !function_has_shape_of(function, &target->profile->functions[same]))
      return false;
  }
  return true;
}

static void report(const struct yaml_join *join, size_t builds, string_list *messages) {
  uint64_t total = count_add(count_add(join->exact, join->rescaled), join->left);
  double percent = total ? 100 / (double)total : 0;
  strings_add_format(messages,
                     "carried %zu other build%s onto %s: of a weight of %" PRIu64
                     ", %.1f%% added exactly, %.1f%% rescaled, %.1f%% left for BOLT to infer%s",
                     builds, builds == 1 ? "" : "s", join->header.source,
                     count_scale(total, 1, join->magnification), (double)join->exact * percent,
                     (double)join->rescaled * percent, (double)join->left * percent,
                     join->has_old_code ? " (give it --infer-stale-profile)" : "");
  for (size_t i = 0; i < join->parts.count; i++) {
    const struct header *header = &join->parts.items[i].profile->header;
    if (!header_hashes_comparable(header, &join->header))
      strings_add_format(messages,
                         "%s: warning: its hash-func or dfs-order is not the target's, so its "
                         "functions pair without hashes and none adds exactly",
                         header->source);
  }
}

static void part_free(struct yaml_part *part) {
  profile_free(part->profile);
  free(part->current);
}

static void add_part(struct yaml_join *join, struct profile *profile) {
  struct yaml_part part = start_part(profile);
  if (is_of_target(&part, &join->target))
    header_add(&join->header, &profile->header);
  else
    memset(part.current, false, profile->function_count);
  *ARRAY_PUSH(join->parts) = part;
}

/* We cannot compute BOLT's hashes, so a function counts as current if it fits the code. */
static void add_renamed_part(struct yaml_join *join, struct profile *profile,
                             const struct namesakes *namesakes) {
  struct renaming renaming = renaming_find(namesakes, profile);
  rename_blocks(profile, namesakes->binary, &renaming);
  renaming_free(&renaming);
  struct yaml_part part = {profile, allocate(profile->function_count, sizeof(bool)), true};
  if (header_hashes_comparable(&profile->header, &join->header)) {
    find_fitting(profile, namesakes->binary, part.current);
    header_add(&join->header, &profile->header);
  }
  *ARRAY_PUSH(join->parts) = part;
}

/* The result has the newest kind of hashes among the inputs. */
static void choose_hashes(struct header *header, const struct yaml_builds *builds) {
  const struct header *best = &builds->list.items[0].header;
  for (size_t i = 1; i < builds->list.count; i++) {
    const struct header *other = &builds->list.items[i].header;
    if (other->xxh3 != best->xxh3 ? other->xxh3 : other->dfs_order < best->dfs_order)
      best = other;
  }
  header_add(header, best);
}

static void name_binary(struct header *header, const struct binary *binary) {
  free(header->build_id);
  header->build_id = copy_string(binary->build_id ? binary->build_id : "<unknown>");
  header->mixes_build_ids = false;
  header->source = binary->path;
}

static struct profile *join_builds(struct yaml_builds *builds, const struct namesakes *namesakes,
                                   struct yaml_join *join, string_list *messages,
                                   struct error *err) {
  join->magnification = yaml_builds_magnify(builds);
  if (namesakes) {
    choose_hashes(&join->header, builds);
  } else {
    join->target = start_part(yaml_build_finish(&builds->target, &join->saturated));
    header_add(&join->header, &builds->target.header);
  }
  size_t others = 0;
  for (size_t i = 0; i < builds->list.count; i++) {
    struct profile *profile = yaml_build_finish(&builds->list.items[i], &join->saturated);
    if (namesakes)
      add_renamed_part(join, profile, namesakes);
    else
      add_part(join, profile);
    struct yaml_part *part = &join->parts.items[i];
    part->is_other =
        memchr(part->current, false, profile->function_count) ||
        (namesakes && build_ids_conflict(profile->header.build_id, namesakes->binary->build_id));
    others += part->is_other;
  }
  if (namesakes)
    name_binary(&join->header, namesakes->binary);
  struct profile *result = yaml_join_run(join, err);
  if (result && others > 0)
    report(join, others, messages);
  for (size_t i = 0; i < join->parts.count; i++)
    part_free(&join->parts.items[i]);
  part_free(&join->target);
  free(join->parts.items);
  header_free(&join->header);
  return result;
}

struct profile *onto_yaml(struct yaml_builds *builds, const struct namesakes *namesakes,
                          const struct reader_options *reader, string_list *messages,
                          struct error *err) {
  struct yaml_join join = {.reader = reader};
  struct yaml_build *first = builds->list.items;
  yaml_builds_warn(builds, &reader->sum_keys, messages);
  struct profile *result;
  if (builds->list.count == 0)
    result = profile_new();
  else if (builds->list.count == 1 && first->fits_target && !was_carried(&first->header))
    result = yaml_build_finish(first, &join.saturated);
  else
    result = join_builds(builds, namesakes, &join, messages, err);
  if (result)
    loader_warn_of_result(result, join.saturated, messages);
  return result;
}
