/* Edits of a YAML profile's functions, and the sum of edited profiles. */
#ifndef MERGE_ONTO_YAML_EDIT_H
#define MERGE_ONTO_YAML_EDIT_H
#include "format/load.h"

/* Equal hashes, and equal lengths of the blocks that both list. A PLT stub has no code, and is like
 * any. */
bool function_has_shape_of(const struct function *a, const struct function *b);
/* How many of its edges, calls or sampled blocks have a count. */
size_t function_edges_taken(const struct function *function);
/* True if it or any of its blocks, edges or calls has a key that is not counted. */
bool function_has_attributes(struct function *function);

/* Multiplies its counts by `part` / `whole`. */
void function_scale(struct function *function, uint64_t part, uint64_t whole);
/* Leaves only its name, so that calls can still lead to it. */
void function_empty(struct function *function);
/* Gives it the block hashes of a function of the same shape, in which data has its new addresses,
 * and drops its pseudo probes, which describe its old build. */
void function_adopt(struct function *function, const struct function *model, struct arena *arena);
/* Drops the keys of --sum-key everywhere, from a profile that only lends its shapes. */
void profile_drop_keys(struct profile *profile, const string_list *keys);

/* Adds up the profiles' functions by name, divided by `divisor`, under a copy of `header`. Names
 * may repeat and be in any order. Fails if one name has two kinds of code. */
struct profile *profiles_add(struct profile *const *profiles, size_t count, uint64_t divisor,
                             const struct header *header, const struct reader_options *options,
                             bool *saturated, struct error *err);
#endif
