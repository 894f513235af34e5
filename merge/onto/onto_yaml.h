/* --onto without the old binaries, for YAML. The result is YAML too. */
#ifndef MERGE_ONTO_ONTO_YAML_H
#define MERGE_ONTO_ONTO_YAML_H
#include "merge/onto/rename.h"
#include "merge/onto/yaml_builds.h"

/* Spends `builds`. The target is theirs, or else the binary of `namesakes`. Adds a report of what
 * became of the weight to `messages`.
 */
struct profile *onto_yaml(struct yaml_builds *builds, const struct namesakes *namesakes,
                          const struct reader_options *reader, string_list *messages,
                          struct error *err);
#endif
