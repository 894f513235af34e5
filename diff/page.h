/* The parts of the HTML page besides its report. */
#ifndef DIFF_PAGE_H
#define DIFF_PAGE_H
#include "diff/story.h"

extern const char PAGE_STYLE[], PAGE_SCRIPT[];

/* Adds the control flow of the hottest functions that changed, old beside new. */
void page_add_graphs(struct text *out, struct story *story, string_list *warnings);
#endif
