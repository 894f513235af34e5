/* The ways to print a view. Whoever closes `stream` learns of a failed write. */
#ifndef SHOW_FORMATS_H
#define SHOW_FORMATS_H
#include "show/view.h"

void print_summary(FILE *stream, struct view *view);
/* Depends on nothing but the profile's content, so that git can compare two of them. */
void print_dump(FILE *stream, struct view *view);
void print_json(FILE *stream, struct view *view);
/* The call graph or, with --function or --dump, each function's control flow. */
void print_dot(FILE *stream, struct view *view);
void print_html(FILE *stream, struct view *view);
/* Not yet compressed. */
void print_pprof(FILE *stream, struct view *view);
#endif
