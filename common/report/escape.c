#include "report/escape.h"

/* Adds the visible form of `string`, with each of the `special` bytes as a character reference. */
static void add_with_references(struct text *out, const char *string, const char *special) {
  struct text visible = {0};
  text_add_visible(&visible, string);
  for (const char *at = text_string(&visible); *at; at++) {
    size_t plain = strcspn(at, special);
    text_add(out, at, plain);
    at += plain;
    if (!*at)
      break;
    const char *name = *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '&' ? "&amp;" : NULL;
    if (name)
      text_add_string(out, name);
    else
      text_add_format(out, "&#%d;", *at);
  }
  text_free(&visible);
}

void escape_html(struct text *out, const char *string) {
  add_with_references(out, string, "<>&\"'");
}

void escape_markdown(struct text *out, const char *string) {
  add_with_references(out, string, "<>&\\`*_[]|~#!$@");
}

static void add_backticks(struct text *out, const char *content, size_t least) {
  for (const char *at = content; (at = strchr(at, '`'));) {
    size_t run = strspn(at, "`");
    least = MAX(least, run + 1);
    at += run;
  }
  memset(text_reserve(out, least), '`', least);
  out->length += least;
}

void escape_markdown_code(struct text *out, const char *string, bool in_table) {
  struct text visible = {0};
  text_add_visible(&visible, *string ? string : " ");
  const char *code = text_string(&visible);
  /* A renderer takes one space off each end, if both ends have one. */
  const char *pad = strchr("` ", code[0]) || code[visible.length - 1] == '`' ? " " : "";
  add_backticks(out, code, 1);
  text_add_string(out, pad);
  for (const char *at = code; *at; at++) {
    if (*at != '|' || !in_table)
      text_add_char(out, *at);
    else /* Renderers disagree on whether \\| ends a cell. */
      text_add_string(out, at > code && at[-1] == '\\' ? "\\x7c" : "\\|");
  }
  text_add_string(out, pad);
  add_backticks(out, code, 1);
  text_free(&visible);
}

void escape_markdown_fence(struct text *out, const char *content) {
  add_backticks(out, content, 3);
}

void escape_script(struct text *out, const char *string) {
  struct text visible = {0};
  text_add_visible(&visible, string);
  text_add_char(out, '"');
  for (const char *at = text_string(&visible); *at; at++) {
    /* "</script" and "<!--" end or change a script even inside its strings. */
    bool is_markup = *at == '<' && (strchr("/!", at[1]) || strncasecmp(at, "<script", 7) == 0);
    if (*at == '"' || *at == '\\')
      text_add_char(out, '\\');
    if (is_markup)
      text_add_string(out, "\\x3c");
    else
      text_add_char(out, *at);
  }
  text_add_char(out, '"');
  text_free(&visible);
}

void escape_dot(struct text *out, const char *string) {
  struct text visible = {0};
  text_add_visible(&visible, string);
  for (const char *at = text_string(&visible); *at; at++) {
    if (*at == '"' || *at == '\\')
      text_add_char(out, '\\');
    text_add_char(out, *at);
    if (*at == '&') /* Graphviz expands character references in labels. */
      text_add_string(out, "amp;");
  }
  text_free(&visible);
}
