#include "diff/inputs.h"

#include "io/each_file.h"
#include "locate/open.h"

struct loading {
  const struct settings *settings;
  struct binaries *binaries;
  struct profile **profiles;
};

static bool load_side(void *context, size_t side, unsigned thread, string_list *warnings,
                      struct error *err) {
  (void)thread;
  struct loading *loading = context;
  const struct side_settings *settings = &loading->settings->sides[side];
  if (settings->binary && !loading->binaries->sides[side].binary &&
      !binaries_open(loading->binaries, side, settings->binary, err))
    return false;
  struct open_options options = {settings->pass, loading->binaries->sides[side].binary,
                                 .threads =
                                     threads_for(loading->settings->threads, SIZE_MAX) / SIDES};
  return (loading->profiles[side] = profile_open(settings->path, options, warnings, err));
}

static bool check_kinds(const struct settings *settings, struct profile *const profiles[SIDES],
                        struct error *err) {
  const struct header *old = &profiles[OLD]->header, *new = &profiles[NEW]->header;
  const char *old_title = settings->sides[OLD].title, *new_title = settings->sides[NEW].title;
  if (old->format == FORMAT_EMPTY || new->format == FORMAT_EMPTY)
    return true;
  bool old_is_dump = old->format == FORMAT_DUMP;
  if (old_is_dump != (new->format == FORMAT_DUMP))
    return error_set(err,
                     "cannot compare the function dump %s with the profile %s; give two dumps, "
                     "or two profiles",
                     old_is_dump ? old_title : new_title, old_is_dump ? new_title : old_title);
  if (old->samples != new->samples && settings->min_overlap >= 0)
    return error_set(err,
                     "--min-overlap cannot compare the plain samples in %s with the branch counts "
                     "in %s; use --min-coverage",
                     old->samples ? old_title : new_title, old->samples ? new_title : old_title);
  return true;
}

bool inputs_load(const struct settings *settings, struct profile *profiles[SIDES],
                 struct binaries *binaries, string_list *warnings, struct error *err) {
  if (strcmp(settings->sides[OLD].path, "-") == 0 && strcmp(settings->sides[NEW].path, "-") == 0)
    return error_set(err, "only one of the two profiles can come from standard input");
  profiles[OLD] = profiles[NEW] = NULL;
  const char *old = settings->sides[OLD].binary, *new = settings->sides[NEW].binary;
  if (old != NULL && new != NULL && strcmp(old, new) == 0) {
    if (!binaries_open(binaries, OLD, old, err))
      return false;
    binaries->sides[NEW] = binaries->sides[OLD];
  }
  return each_file(SIDES, threads_for(settings->threads, SIDES), load_side,
                   &(struct loading){settings, binaries, profiles}, warnings, err) &&
         check_kinds(settings, profiles, err) &&
         binaries_locate(binaries, settings, profiles, warnings, err);
}
