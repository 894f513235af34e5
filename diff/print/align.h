/* Finds a long common subsequence of two lists of lines, in near-linear time. */
#ifndef DIFF_ALIGN_H
#define DIFF_ALIGN_H
#include "base/memory.h"
#include "base/text.h"
#include "io/input.h"

#define NO_PARTNER UINT32_MAX

typedef ARRAY(struct line) line_list;

/* A run of old lines and a run of new ones; either may be empty. */
struct gap {
  uint32_t old, old_end, new, new_end;
};

/* The lines of `text`, which point into it. */
line_list lines_of(const struct text *text);
/* For each old line, the position of its equal among the new ones, or NO_PARTNER. The positions
 * rise. The caller frees the array. */
uint32_t *lines_align(const line_list *old, const line_list *new);
#endif
