/* The two ways in which merge-fdata's command line packs several arguments into one. */
#ifndef MERGE_ARGUMENTS_H
#define MERGE_ARGUMENTS_H
#include "base/text.h"
#include "io/file_list.h"

/* Appends `argument`, or for "@FILE" the words in FILE, if there is such a file. Blanks separate
 * words, quotes group them, a backslash protects a character, and "@FILE" may nest. */
bool arguments_expand(const char *argument, string_list *arguments, struct error *err);

/* Adds the inputs of "a,b,c", unless a file has just that name. */
bool arguments_add_inputs(const char *operand, struct file_list *inputs, struct error *err);
#endif
