/* A profile of fdata or YAML laid over a binary's code, one function at a time, by the rules of
 * llvm-bolt's readers. Pre-aggregated text must become fdata first. */
#ifndef LOCATE_COUNTS_H
#define LOCATE_COUNTS_H
#include "locate/function_counts.h"

void locator_init(struct locator *locator, const struct profile *profile,
                  const struct binary *binary);
void locator_free(struct locator *locator);

/* Fills `counts` for the profile's function with this index. True if it fits. Either way, release
 * it with function_counts_free(). */
bool locate_function(const struct locator *locator, uint32_t function,
                     struct function_counts *counts);
void function_counts_free(struct function_counts *counts);
#endif
