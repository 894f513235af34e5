/* Feeds a file's tokens to a decoder: piece by piece through the cache for as long as the cuts
 * prove true, and from there on straight from libyaml. Only that second way reports errors. */
#ifndef FORMAT_YAML_FEED_H
#define FORMAT_YAML_FEED_H
#include "format/yaml/cache.h"
#include "format/yaml/decode.h"

/* Zero is ready. It serves many files in turn. */
struct yaml_feed {
  struct yaml_cache cache;
  struct piece piece;
};

bool yaml_feed_file(struct yaml_feed *feed, struct input *in, struct yaml_decoder *decoder,
                    struct error *err);
void yaml_feed_free(struct yaml_feed *feed);
#endif
