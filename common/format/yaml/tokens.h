/* libyaml's events, with each key joined to its value. Nothing else in the project parses YAML. */
#ifndef FORMAT_YAML_TOKENS_H
#define FORMAT_YAML_TOKENS_H
#include "base/error.h"
#include "model/schema.h"

#include <yaml.h>

enum { YAML_DEEPEST = 64 };

enum token_type {
  TOKEN_SCALAR,
  TOKEN_MAP,
  TOKEN_LIST,
  TOKEN_CLOSE, /* Of a map or a list. */
  TOKEN_DOCUMENT,
  TOKEN_DOCUMENT_END,
  TOKEN_STREAM_END,
};

/* What a cached token takes from the text at hand (format/yaml/cache.h). */
enum hole_kind { HOLE_NONE, HOLE_TEXT, HOLE_NUMBER, HOLE_OPTIONAL_NUMBER };

struct hole {
  uint64_t number;
  const char *text;
  size_t length; /* 0 if an optional one is absent. */
};

struct token {
  uint8_t type, hole_kind;
  bool plain; /* A scalar without quotes; a document's end without "...". */
  /* The decoder's notes: what `name` meant at `level`, and whether that is just a number. */
  uint8_t level, key;
  bool is_routine;
  uint32_t hole;
  uint64_t line;    /* From 0. Of the key, if there is one. */
  const char *name; /* The key, or NULL outside a map. */
  const char *text; /* Empty unless a scalar. No string here holds a NUL. */
  const char *tag;  /* Or NULL. */
};

struct open_collection {
  bool is_map, is_flow;
  bool has_properties;  /* A tag or an anchor, which then is where it starts. */
  size_t column, index; /* Of its start, in characters. */
};

struct tokenizer {
  yaml_parser_t parser; /* The caller sets its input. */
  yaml_event_t key, event;
  struct open_collection open[YAML_DEEPEST];
  size_t depth;
  bool saw_directive;
  uint64_t error_line; /* From 0. */
};

void tokenizer_start(struct tokenizer *tokenizer);
/* The token's strings, and `tokenizer->event` behind it, last until the next call. On failure
 * `err` has the bare reason. */
bool tokenizer_next(struct tokenizer *tokenizer, struct token *token, struct error *err);
void tokenizer_end(struct tokenizer *tokenizer);
#endif
