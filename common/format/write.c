#include "format/write.h"

#include "format/fdata/fdata.h"
#include "format/preaggregated/preaggregated.h"
#include "format/yaml/yaml.h"
#include "io/output.h"

bool profile_write(const struct profile *profile, const char *path, struct error *err) {
  return profile_replace(profile, path, NULL, err);
}

bool profile_replace(const struct profile *profile, const char *path, const struct stat *expected,
                     struct error *err) {
  static void (*const writers[FORMAT_COUNT])(const struct profile *, FILE *) = {
      [FORMAT_FDATA] = fdata_write,
      [FORMAT_YAML] = yaml_write,
      [FORMAT_PREAGGREGATED] = preaggregated_write,
  };
  struct output *output = output_open(path, err);
  if (!output)
    return false;
  if (expected)
    output_expect(output, expected);
  if (writers[profile->header.format])
    writers[profile->header.format](profile, output_stream(output));
  return output_commit(output, err);
}
