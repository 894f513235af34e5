/* Makes any string plain text in a page or a graph. Each function also does what
 * text_add_visible() does, so its result is one line of valid UTF-8. */
#ifndef REPORT_ESCAPE_H
#define REPORT_ESCAPE_H
#include "base/text.h"

/* For an element's content or a quoted attribute, in HTML or SVG. */
void escape_html(struct text *out, const char *string);
/* For a sentence or a table cell of GitHub's Markdown. */
void escape_markdown(struct text *out, const char *string);
/* A whole code span, backticks included. Within it GitHub links no address, user or issue. */
void escape_markdown_code(struct text *out, const char *string, bool in_table);
/* A run of backticks that is long enough to open and close a code block around `content`. */
void escape_markdown_fence(struct text *out, const char *content);
/* A whole string literal for a script inside a page. */
void escape_script(struct text *out, const char *string);
/* For the inside of a double-quoted Graphviz label. */
void escape_dot(struct text *out, const char *string);
#endif
