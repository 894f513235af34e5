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

static struct profile *join_builds(struct yaml_builds *builds, struct yaml_join *join,
                                   string_list *messages, struct error *err) {
  join->magnification = yaml_builds_magnify(builds);
  join->target = start_part(yaml_build_finish(&builds->target, &join->saturated));
  header_add(&join->header, &builds->target.header);
  size_t others = 0;
  for (size_t i = 0; i < builds->list.count; i++) {
    struct yaml_part part = start_part(yaml_build_finish(&builds->list.items[i], &join->saturated));
    if (is_of_target(&part, &join->target))
      header_add(&join->header, &part.profile->header);
    else
      memset(part.current, false, part.profile->function_count);
    others += memchr(part.current, false, part.profile->function_count) != NULL;
    *ARRAY_PUSH(join->parts) = part;
  }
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

struct profile *onto_yaml(struct yaml_builds *builds, const struct reader_options *reader,
                          string_list *messages, struct error *err) {
  struct yaml_join join = {.reader = reader};
  struct yaml_build *first = builds->list.items;
  yaml_builds_warn(builds, &reader->sum_keys, messages);
  struct profile *result;
  if (builds->list.count == 0)
    result = profile_new();
  else if (builds->list.count == 1 && first->fits_target && !was_carried(&first->header))
    result = yaml_build_finish(first, &join.saturated);
  else
    result = join_builds(builds, &join, messages, err);
  if (result)
    loader_warn_of_result(result, join.saturated, messages);
  return result;
}
