/* The parts of the HTML page besides its report. */
#ifndef DIFF_PAGE_H
#define DIFF_PAGE_H
#include "diff/print/wording.h"

extern const char PAGE_STYLE[], PAGE_SCRIPT[];

/* Adds the control flow of the hottest functions that changed, old beside new. */
void page_add_graphs(struct text *out, struct wording *words, string_list *warnings);
#endif
