/* --onto with a binary as its target. The target is the first of the merge's binaries. */
#ifndef MERGE_ONTO_ONTO_BINARY_H
#define MERGE_ONTO_ONTO_BINARY_H
#include "merge/binaries.h"
#include "merge/onto/yaml_builds.h"

struct onto_binary;

/* `options` outlives the result. `threads` 0 means all cores. */
struct onto_binary *onto_binary_new(const struct binary_options *options, unsigned threads);
/* Takes NULL too. */
void onto_binary_free(struct onto_binary *onto);

/* For an input that has counts under offsets or blocks, when no old binary is given: adds what fits
 * the target under the target's names to `sums`. Threads may call this at once. */
bool onto_binary_add_by_name(struct onto_binary *onto, struct binary_sums *sums,
                             const struct file_view *file, struct weight weight,
                             string_list *warnings, struct error *err);

/* Spends `sums`, and `builds`, which holds the YAML that is to stay YAML if it can. Adds a report
 * of what became of the weight to `messages`. */
struct profile *onto_binary_finish(struct onto_binary *onto, struct binary_sums *sums,
                                   struct yaml_builds *builds, const struct reader_options *reader,
                                   string_list *messages, struct error *err);
#endif
