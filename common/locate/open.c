#include "locate/open.h"

#include "format/load.h"
#include "locate/symbolize.h"
#include "model/call_graph.h"

static void warn_of_saturation(const struct profile *profile, const char *path,
                               string_list *warnings) {
  for (uint32_t f = 0; f < profile->function_count; f++) {
    if (profile->functions[f].weight == UINT64_MAX) {
      strings_add_format(
          warnings,
          "%s: warning: some functions' weights stopped at 2^64-1, so their shares are too low",
          input_name(path));
      return;
    }
  }
}

struct profile *profile_open(const char *path, struct open_options options, string_list *warnings,
                             struct error *err) {
  struct reader_options reading = {.pass = options.pass, .threads = options.threads};
  struct profile *profile = profile_load(path, &reading, warnings, err);
  if (!profile)
    return NULL;
  enum profile_format format = profile->header.format;
  if (options.pass && format != FORMAT_DUMP && format != FORMAT_EMPTY)
    strings_add_format(warnings, "%s: warning: --pass is ignored, since this is %s and not a log",
                       input_name(path), format_name(format));
  if (options.symbolized)
    *options.symbolized = format == FORMAT_PREAGGREGATED;
  if (!profile_symbolize(&profile, options.binary, warnings, err)) {
    profile_free(profile);
    return NULL;
  }
  warn_of_saturation(profile, path, warnings);
  call_graph_build(profile);
  return profile;
}
