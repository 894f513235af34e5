#include "diff/inputs.h"

#include "base/threads.h"
#include "format/open.h"

struct loading {
  const struct side_settings *settings;
  struct profile *profile;
  string_list warnings;
  struct error err;
};

static void load_side(void *context, size_t side, unsigned thread) {
  (void)thread;
  struct loading *loading = (struct loading *)context + side;
  const struct side_settings *settings = loading->settings;
  struct open_options options = {.pass = settings->pass, .binary = settings->binary};
  loading->profile = profile_open(settings->path, options, &loading->warnings, &loading->err);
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
  if (old->samples != new->samples)
    return error_set(err,
                     "cannot compare the plain samples in %s with the branch counts in %s; "
                     "record both profiles in the same way",
                     old->samples ? old_title : new_title, old->samples ? new_title : old_title);
  return true;
}

bool inputs_load(const struct settings *settings, struct profile *profiles[SIDES],
                 string_list *warnings, struct error *err) {
  if (strcmp(settings->sides[OLD].path, "-") == 0 && strcmp(settings->sides[NEW].path, "-") == 0)
    return error_set(err, "only one of the two profiles can come from standard input");
  struct loading loadings[SIDES] = {{&settings->sides[OLD]}, {&settings->sides[NEW]}};
  threads_run(threads_for(settings->threads, SIDES), SIDES, load_side, loadings);
  for (enum side side = OLD; side < SIDES; side++) {
    profiles[side] = loadings[side].profile;
    strings_take(warnings, &loadings[side].warnings);
  }
  if (profiles[OLD] && profiles[NEW])
    return check_kinds(settings, profiles, err);
  *err = loadings[profiles[OLD] ? NEW : OLD].err;
  return false;
}
