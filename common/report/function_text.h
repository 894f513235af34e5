/* One function as text that is stable: free of fids, of file order and of other functions' counts.
 * boltprof-show --dump prints it, and boltprof-diff -u compares it. */
#ifndef REPORT_FUNCTION_TEXT_H
#define REPORT_FUNCTION_TEXT_H
#include "report/labels.h"

/* Adds whole lines that are fit for a terminal, without the function's own name: its blocks, its
 * fdata records or, from a dump, its listing. For NO_FUNCTION, the fdata records that start in no
 * function: entries from outside, and memory accesses. */
void function_text_add(struct text *out, struct labels *labels, uint32_t function);
/* The same for a listing alone. Each of its lines stays one line. */
void listing_text_add(struct text *out, const struct listing *listing);
#endif
