/* Instructions in full: as text for people, and as shapes that can be compared between builds.
 * Both decode again, and cost several times what the graph did. Threads may call these at once. */
#ifndef BINARY_DESCRIBE_H
#define BINARY_DESCRIBE_H
#include "base/text.h"
#include "binary/cfg.h"
#include "binary/shape.h"

/* Fills `shapes`, which has room for one for each instruction of `cfg`. */
void cfg_shapes(const struct cfg *cfg, struct instruction_shape *shapes);

/* Appends `count` instructions from index `first` on, each as a line: AT&T syntax on x86-64, with
 * ".L" and a block's index for a target in the function, and raw names for those outside it. Names
 * are not escaped. */
void cfg_instruction_text(const struct cfg *cfg, uint32_t first, uint32_t count, struct text *text);
#endif
