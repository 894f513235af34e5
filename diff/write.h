/* The report in each format. */
#ifndef DIFF_WRITE_H
#define DIFF_WRITE_H
#include "diff/story.h"

#include <stdio.h>

void write_text(FILE *stream, struct story *story, bool colour);
/* At most as long as a comment on GitHub may be. */
void write_markdown(FILE *stream, struct story *story);
void write_json(FILE *stream, struct story *story);
/* If Graphviz fails, the page has no graphs, and both it and `warnings` say why. */
void write_html(FILE *stream, struct story *story, string_list *warnings);
#endif
