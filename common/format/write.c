#include "format/write.h"

#include "format/fdata/fdata.h"
#include "format/preaggregated/preaggregated.h"
#include "format/yaml/yaml.h"
#include "io/output.h"

bool profile_write(const struct profile *profile, const char *path, struct write_options options,
                   struct error *err) {
  static void (*const writers[FORMAT_COUNT])(const struct profile *, FILE *, unsigned) = {
      [FORMAT_FDATA] = fdata_write,
      [FORMAT_YAML] = yaml_write,
      [FORMAT_PREAGGREGATED] = preaggregated_write,
  };
  struct output *output = output_open(path, err);
  if (!output)
    return false;
  if (options.expected)
    output_expect(output, options.expected);
  if (writers[profile->header.format])
    writers[profile->header.format](profile, output_stream(output), options.threads);
  return output_commit(output, err);
}
