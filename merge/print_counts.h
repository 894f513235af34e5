/* merge-fdata's --print: every function with one of its counts. */
#ifndef MERGE_PRINT_COUNTS_H
#define MERGE_PRINT_COUNTS_H
#include "model/profile.h"

#include <stdio.h>

enum print_choice { PRINT_NONE, PRINT_EXEC, PRINT_BRANCHES };

/* Prints "NAME : COUNT" lines, by count and then by name, both downwards. */
void print_counts(FILE *out, const struct profile *profile, enum print_choice choice);
#endif
