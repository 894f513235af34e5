/* The arguments that git gives an external diff:
 *
 *   PATH                                                     a file with unresolved conflicts
 *   PATH OLD-FILE OLD-ID OLD-MODE NEW-FILE NEW-ID NEW-MODE   a change
 *   the same, then NEW-PATH and mostly a MESSAGE             a rename or a copy
 *
 * The file of a missing side is /dev/null. */
#ifndef DIFF_GIT_H
#define DIFF_GIT_H
#include "diff/settings.h"

/* How many of the last arguments are git's own; 0 without --git. They are no options, even if a
 * path starts with a dash. */
size_t git_count_arguments(size_t count, char *const *arguments);
/* Sets paths and titles from that many arguments. `titles` owns the titles. */
void git_take_arguments(struct settings *settings, size_t count, char *const *arguments,
                        string_list *titles);
/* For a symbolic link or a submodule, git gives a line of text and no profile. True if a side is
 * one; `report` then says where it points. */
bool git_describe_links(const struct settings *settings, char *const *arguments,
                        struct text *report);
#endif
