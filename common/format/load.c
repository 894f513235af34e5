#include "format/load.h"

#include "format/loader.h"

struct profile *profile_load(const char *path, const struct reader_options *options,
                             string_list *warnings, struct error *err) {
  struct loader *loader = loaders_new(1, options);
  struct profile *profile = NULL;
  if (loader_read(loader, path, err) && loader_commit(loader, WEIGHT_ONE, err)) {
    loader_warn(loader, warnings);
    profile = loaders_finish(loader, 1, &loader->header, warnings);
  }
  loaders_free(loader, 1);
  return profile;
}
