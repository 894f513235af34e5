#include "format/yaml/cache.h"

enum { LARGEST_CACHE = 3 << 20 };

const struct cut_prefix cut_prefixes[] = {{"", 0, 0}, {"a:\n", 1, 3}, {"a:\n  - b:\n", 2, 5}};

/* One parse of a piece, masked or literal. */
struct attempt {
  struct yaml_cache *cache;
  enum cut cut, next;
  const char *body;
  size_t length;
  bool masked;
  size_t body_at;     /* Where the body starts in the parsed text. */
  size_t masks_until; /* The masks before this place in the body have their tokens. */
  struct shape shape;
  struct tokenizer tokenizer;
};

static bool is_mask(char byte) {
  return byte >= MASK_TEXT && byte <= MASK_COUNT;
}

/* Lays out the text for libyaml, with a harmless scalar in each hole. */
static bool compose(struct attempt *attempt) {
  static const char *const followers[] = {"", FUNCTION_START " 0\n", BLOCK_START " 0\n"};
  struct text *text = &attempt->cache->text;
  text->length = 0;
  text_add_string(text, cut_prefixes[attempt->cut].text);
  attempt->body_at = text->length;
  text_add(text, attempt->body, attempt->length);
  for (char *at = text->bytes + attempt->body_at; at < text->bytes + text->length; at++) {
    attempt->shape.lines += *at == '\n';
    if (attempt->masked && (*at & 0x80))
      return false; /* libyaml's marks count characters, not bytes. */
    if (attempt->masked && is_mask(*at))
      *at = '0';
  }
  text_add_string(text, followers[attempt->next]);
  return true;
}

/* True if the map that just opened starts the next piece, at the depth that its cut assumes. */
static bool is_at_next_piece(const struct attempt *attempt) {
  const struct tokenizer *tokenizer = &attempt->tokenizer;
  if (tokenizer->depth != cut_prefixes[attempt->next].tokens || tokenizer->saw_directive)
    return false;
  for (size_t i = 0; i < tokenizer->depth; i++) {
    struct open_collection open = tokenizer->open[i];
    if (open.is_map != (i % 2 == 0) || open.is_flow || open.has_properties || open.column != 2 * i)
      return false;
  }
  return true;
}

/* Turns a scalar that is exactly one mask into a hole. Fails on a mask that was passed over. */
static bool confirm_hole(struct attempt *attempt, struct token *token) {
  const struct tokenizer *tokenizer = &attempt->tokenizer;
  size_t at = tokenizer->event.start_mark.index + !token->plain - attempt->body_at;
  if (token->type != TOKEN_SCALAR || strcmp(token->text, "0") != 0 || at >= attempt->length ||
      !is_mask(attempt->body[at]))
    return true;
  for (; attempt->masks_until < at; attempt->masks_until++)
    if (is_mask(attempt->body[attempt->masks_until]))
      return false;
  attempt->masks_until++;
  char mask = attempt->body[at];
  token->hole_kind = mask == MASK_TEXT ? HOLE_TEXT : HOLE_NUMBER;
  token->hole = (uint32_t)attempt->shape.hole_count++;
  if (mask != MASK_COUNT)
    return token->plain || mask == MASK_TEXT;
  if (!token->plain || !token->name || tokenizer->depth == 0)
    return false;
  /* A pair in a flow list is a map too, but one that a comma ends. */
  const char *opening = attempt->cache->text.bytes + tokenizer->open[tokenizer->depth - 1].index;
  uint64_t line = tokenizer->event.start_mark.line - cut_prefixes[attempt->cut].lines;
  *ARRAY_PUSH(attempt->cache->tokens) =
      (struct token){TOKEN_SCALAR,
                     HOLE_OPTIONAL_NUMBER,
                     true,
                     LEVEL_NONE,
                     .hole = (uint32_t)attempt->shape.hole_count++,
                     .line = line,
                     .name = "mis",
                     .text = ""};
  return *opening == '{' && tokenizer->open[tokenizer->depth - 1].is_flow;
}

static bool collect_tokens(struct attempt *attempt) {
  struct yaml_cache *cache = attempt->cache;
  struct cut_prefix prefix = cut_prefixes[attempt->cut];
  uint64_t next_line = prefix.lines + attempt->shape.lines;
  cache->tokens.count = 0;
  for (unsigned number = 0;; number++) {
    struct token token;
    struct error ignored;
    if (!tokenizer_next(&attempt->tokenizer, &token, &ignored))
      return false;
    if (token.type == TOKEN_STREAM_END)
      return attempt->next == CUT_FILE && token.line == next_line;
    if (token.type == TOKEN_MAP && attempt->next != CUT_FILE && token.line >= next_line)
      return token.line == next_line && is_at_next_piece(attempt);
    if (number < prefix.tokens)
      continue;
    token.line -= prefix.lines;
    token.name = arena_copy_string(&cache->arena, token.name);
    token.text = arena_copy_string(&cache->arena, token.text);
    token.tag = arena_copy_string(&cache->arena, token.tag);
    size_t place = cache->tokens.count;
    (void)ARRAY_PUSH(cache->tokens);
    if (attempt->masked && !confirm_hole(attempt, &token))
      return false;
    cache->tokens.items[place] = token;
  }
}

/* libyaml ends a line at three characters beyond ASCII too, which would upset the count of lines.
 */
static bool has_exotic_break(const char *text, size_t length) {
  return memmem(text, length, "\xC2\x85", 2) || memmem(text, length, "\xE2\x80\xA8", 3) ||
         memmem(text, length, "\xE2\x80\xA9", 3);
}

/* The shape has no tokens if the attempt fails. */
static struct shape tokenize(struct attempt *attempt) {
  struct yaml_cache *cache = attempt->cache;
  if (!compose(attempt))
    return (struct shape){0};
  tokenizer_start(&attempt->tokenizer);
  yaml_parser_set_input_string(&attempt->tokenizer.parser, (unsigned char *)cache->text.bytes,
                               cache->text.length);
  bool ok = collect_tokens(attempt);
  tokenizer_end(&attempt->tokenizer);
  for (size_t at = attempt->masks_until; ok && attempt->masked && at < attempt->length; at++)
    ok = !is_mask(attempt->body[at]);
  if (!ok)
    return (struct shape){0};
  attempt->shape.token_count = cache->tokens.count;
  attempt->shape.tokens = (void *)arena_copy(&cache->arena, cache->tokens.items,
                                             cache->tokens.count * sizeof(struct token));
  return attempt->shape;
}

static void forget(struct yaml_cache *cache) {
  names_free(&cache->keys);
  arena_free(&cache->arena);
  cache->shapes.count = 0;
}

const struct shape *yaml_cache_find(struct yaml_cache *cache, enum cut cut, const char *start,
                                    struct piece *piece) {
  if (cache->arena.size + cache->keys.arena.size > LARGEST_CACHE)
    forget(cache);
  struct text *key = &piece->shape;
  size_t length = key->length;
  text_add_char(key, (char)(cut << 2 | piece->next));
  uint32_t id = names_intern(&cache->keys, key->bytes, key->length);
  if (id == cache->shapes.count) {
    struct shape shape =
        tokenize(&(struct attempt){cache, cut, piece->next, key->bytes, length, true});
    *ARRAY_PUSH(cache->shapes) = shape;
  }
  /* The counts of holes differ if the text itself held the bytes that serve as masks. */
  const struct shape *shape = &cache->shapes.items[id];
  if (shape->tokens && shape->hole_count == piece->holes.count)
    return shape;
  length = (size_t)(piece->end - start);
  if (has_exotic_break(start, length))
    return NULL;
  cache->literal = tokenize(&(struct attempt){cache, cut, piece->next, start, length, false});
  return cache->literal.tokens ? &cache->literal : NULL;
}

void yaml_cache_free(struct yaml_cache *cache) {
  forget(cache);
  free(cache->shapes.items);
  free(cache->tokens.items);
  text_free(&cache->text);
  *cache = (struct yaml_cache){0};
}
