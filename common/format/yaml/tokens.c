#include "format/yaml/tokens.h"

#include "base/memory.h"

void tokenizer_start(struct tokenizer *tokenizer) {
  memset(tokenizer, 0, sizeof *tokenizer);
  if (!yaml_parser_initialize(&tokenizer->parser))
    out_of_memory();
  yaml_parser_set_encoding(&tokenizer->parser, YAML_UTF8_ENCODING);
}

void tokenizer_end(struct tokenizer *tokenizer) {
  yaml_event_delete(&tokenizer->key);
  yaml_event_delete(&tokenizer->event);
  yaml_parser_delete(&tokenizer->parser);
}

static bool parse(struct tokenizer *tokenizer, struct error *err) {
  yaml_parser_t *parser = &tokenizer->parser;
  yaml_event_t *event = &tokenizer->event;
  yaml_event_delete(event);
  if (!yaml_parser_parse(parser, event)) {
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
      out_of_memory();
    /* At the end of the text the mark lies on a line that the file does not have. */
    bool at_end = parser->eof && parser->unread <= 1 && parser->problem_mark.column == 0 &&
                  parser->problem_mark.index >= parser->mark.index && parser->problem_mark.line > 0;
    tokenizer->error_line = parser->problem_mark.line - at_end;
    return error_set(err, "broken YAML: %s%s%s%s", parser->problem, parser->context ? " " : "",
                     parser->context ? parser->context : "",
                     at_end ? "; the file may be cut off" : "");
  }
  tokenizer->error_line = event->start_mark.line;
  bool scalar = event->type == YAML_SCALAR_EVENT;
  if (event->type == YAML_ALIAS_EVENT)
    return error_set(err, "BOLT does not read YAML aliases; write the value out");
  if (scalar && memchr(event->data.scalar.value, '\0', event->data.scalar.length))
    return error_set(err, "a string holds a NUL character");
  return true;
}

static bool open_collection(struct tokenizer *tokenizer, struct token *token, struct error *err) {
  const yaml_event_t *event = &tokenizer->event;
  if (tokenizer->depth == YAML_DEEPEST)
    return error_set(err, "maps and lists nest deeper than the limit of %d", YAML_DEEPEST);
  bool map = event->type == YAML_MAPPING_START_EVENT;
  bool flow = map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                  : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
  bool anchored = map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
  token->type = map ? TOKEN_MAP : TOKEN_LIST;
  token->tag = (const char *)(map ? event->data.mapping_start.tag : event->data.sequence_start.tag);
  tokenizer->open[tokenizer->depth++] = (struct open_collection){
      map, flow, token->tag || anchored, event->start_mark.column, event->start_mark.index};
  return true;
}

/* In a map: moves the key into the token, and parses its value. */
static bool take_key(struct tokenizer *tokenizer, struct token *token, struct error *err) {
  if (tokenizer->event.type != YAML_SCALAR_EVENT)
    return error_set(err, "a key must be a string, not a map or a list");
  yaml_event_delete(&tokenizer->key);
  tokenizer->key = tokenizer->event;
  tokenizer->event = (yaml_event_t){0};
  token->name = (const char *)tokenizer->key.data.scalar.value;
  return parse(tokenizer, err);
}

bool tokenizer_next(struct tokenizer *tokenizer, struct token *token, struct error *err) {
  const yaml_event_t *event = &tokenizer->event;
  if (!parse(tokenizer, err) || (event->type == YAML_STREAM_START_EVENT && !parse(tokenizer, err)))
    return false;
  *token = (struct token){.level = LEVEL_NONE, .line = event->start_mark.line, .text = ""};
  bool in_map = tokenizer->depth > 0 && tokenizer->open[tokenizer->depth - 1].is_map;
  if (in_map && event->type != YAML_MAPPING_END_EVENT && !take_key(tokenizer, token, err))
    return false;
  switch (event->type) {
  case YAML_SCALAR_EVENT:
    token->text = (const char *)event->data.scalar.value;
    token->tag = (const char *)event->data.scalar.tag;
    token->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return true;
  case YAML_MAPPING_START_EVENT:
  case YAML_SEQUENCE_START_EVENT:
    return open_collection(tokenizer, token, err);
  case YAML_MAPPING_END_EVENT:
  case YAML_SEQUENCE_END_EVENT:
    token->type = TOKEN_CLOSE;
    tokenizer->depth--;
    return true;
  case YAML_DOCUMENT_START_EVENT:
    token->type = TOKEN_DOCUMENT;
    tokenizer->saw_directive |= event->data.document_start.tag_directives.start != NULL;
    return true;
  case YAML_DOCUMENT_END_EVENT:
    token->type = TOKEN_DOCUMENT_END;
    token->plain = event->data.document_end.implicit;
    return true;
  default:
    token->type = TOKEN_STREAM_END;
    return true;
  }
}
