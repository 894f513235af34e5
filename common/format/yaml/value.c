#include "format/yaml/value.h"

#include "format/yaml/scalar.h"

#include <ctype.h>

enum { LARGEST_TREE = 256 << 20, KEPT_ARENA = 32 << 10 };

bool value_add_token(struct value_builder *builder, const struct token *token, struct hole scalar,
                     uint64_t line) {
  if (token->type == TOKEN_CLOSE) {
    builder->depth--;
    return true;
  }
  if (builder->depth == 0) {
    if (builder->arena.size > KEPT_ARENA)
      arena_free(&builder->arena);
    builder->tails[0] = &builder->root;
  }
  struct node *node = arena_allocate(&builder->arena, 1, sizeof *node);
  *node = (struct node){token->type,
                        token->plain,
                        line,
                        arena_copy_string(&builder->arena, token->name),
                        arena_copy(&builder->arena, scalar.text, scalar.length),
                        arena_copy_string(&builder->arena, token->tag)};
  *builder->tails[builder->depth] = node;
  builder->tails[builder->depth] = &node->next;
  if (token->type != TOKEN_SCALAR)
    builder->tails[++builder->depth] = &node->children;
  return builder->arena.size <= LARGEST_TREE;
}

void value_builder_free(struct value_builder *builder) {
  arena_free(&builder->arena);
  builder->depth = 0;
}

const struct node *node_find(const struct node *map, enum key key) {
  for (const struct node *child = map->children; child; child = child->next)
    if (child->name && strcmp(child->name, schema[key].name) == 0)
      return child;
  return NULL;
}

bool node_is_null(const struct node *node) {
  return node->type == TOKEN_SCALAR && node->plain && yaml_is_null(node->text, strlen(node->text));
}

uint32_t value_note_unknown(struct value_writer *writer, const struct node *node,
                            enum level level) {
  uint32_t key = block_set_key(writer->set, node->name, strlen(node->name));
  block_set_note_unknown(writer->set, key, writer->log->file, node->line);
  lint_log_unknown_key(writer->log, node->name, (struct key_place){level, node->line});
  return key;
}

/* True for "word", "Word" and "WORD". */
static bool has_usual_case(const char *word) {
  size_t upper = 0, length = strlen(word);
  for (size_t i = 0; i < length; i++)
    upper += isupper((unsigned char)word[i]) != 0;
  return upper == length || upper == (isupper((unsigned char)*word) != 0);
}

void value_note_spelling(struct value_writer *writer, const struct node *node, enum key key) {
  const struct key_info *info = &schema[key];
  if (node->type != TOKEN_SCALAR)
    return;
  if (info->type == TYPE_STRING && node->plain && !*node->text)
    lint_log_describe(writer->log, QUIRK_LOOSE_VALUE, node->line, "'%s' has no value, not even ''",
                      info->name);
  bool is_word = info->type == TYPE_BOOL || ((info->traits & IS_LIST) && node_is_null(node));
  if (is_word && !has_usual_case(node->text))
    lint_log_describe(writer->log, QUIRK_LOOSE_VALUE, node->line, "'%.60s' mixes letter case",
                      node->text);
}

bool value_refuse(struct value_writer *writer, const struct node *found, enum key key,
                  bool element) {
  const struct key_info *info = &schema[key];
  bool scalar = found->type == TOKEN_SCALAR, quoted = scalar && *found->text;
  const char *kind = scalar ? "nothing" : found->type == TOKEN_MAP ? "a map" : "a list";
  return lint_log_fault(
      writer->log, found->line, writer->err, "expected %s %s '%s', found %s%.60s%s",
      !element && (info->traits & IS_LIST) ? "a list" : yaml_type_description(info->type),
      element ? "in" : "for", info->name, quoted ? "'" : "", quoted ? found->text : kind,
      quoted ? "'" : "");
}

bool value_refuse_repeat(struct value_writer *writer, const char *name, uint64_t line) {
  if (writer->log->cause == QUIRK_NONE)
    writer->log->cause = QUIRK_REPEATED_KEY;
  return lint_log_fault(writer->log, line, writer->err, "the key '%.200s' stands twice in one map",
                        name);
}

bool value_refuse_absences(struct value_writer *writer, enum level level, uint32_t seen,
                           uint64_t line) {
  for (enum key key = 0; key < KEY_COUNT; key++)
    if (schema[key].level == level && !schema[key].fallback && !(seen & key_bit(key)) &&
        !lint_log_fault(writer->log, line, writer->err, "this %s lacks the key '%s'",
                        level_name(level), schema[key].name))
      return false;
  return true;
}

struct member {
  enum key key;
  struct node *node;
};

static int compare_members(const void *left, const void *right) {
  const struct member *a = left, *b = right;
  int order = a->key != b->key ? COMPARE(a->key, b->key) : strcmp(a->node->name, b->node->name);
  return order ? order : COMPARE(a->node->line, b->node->line);
}

/* Writes "key: value", or nothing for a known key that holds its default. */
static bool write_member(struct value_writer *writer, struct member member, enum level level,
                         size_t start) {
  struct text *out = &writer->out;
  size_t before = out->length;
  text_add_string(out, before > start ? ", " : "");
  yaml_add_string(out, member.node->name);
  text_add_string(out, ": ");
  if (member.key == KEY_UNKNOWN) {
    if (level != LEVEL_NONE)
      value_note_unknown(writer, member.node, level);
    return value_write_unknown(writer, member.node);
  }
  size_t value_at = out->length;
  bool ok = value_write_known(writer, member.node, member.key);
  const char *fallback = schema[member.key].fallback;
  if (member.key == KEY_NODE_GUID ||
      (fallback && strcmp(text_string(out) + value_at, fallback) == 0))
    out->length = before; /* A node's `g` is held apart: see value_write_tree(). */
  return ok;
}

/* Known keys in the schema's order, then the others by name. */
static bool write_members(struct value_writer *writer, struct node *map, enum level level) {
  ARRAY(struct member) members = {0};
  for (struct node *child = map->children; child; child = child->next)
    *ARRAY_PUSH(members) =
        (struct member){schema_find(level, child->name, strlen(child->name)), child};
  sort(members.items, members.count, sizeof *members.items, compare_members);
  uint32_t seen = 0;
  for (size_t i = 0; i < members.count && members.items[i].key != KEY_UNKNOWN; i++)
    seen |= key_bit(members.items[i].key);
  bool ok = value_refuse_absences(writer, level, seen, map->line);
  size_t start = writer->out.length;
  for (size_t i = 0; ok && i < members.count; i++) {
    const struct node *node = members.items[i].node;
    if (i > 0 && strcmp(node->name, members.items[i - 1].node->name) == 0)
      ok = value_refuse_repeat(writer, node->name, node->line);
    else
      ok = write_member(writer, members.items[i], level, start);
  }
  free(members.items);
  return ok;
}

static bool write_map(struct value_writer *writer, struct node *map, enum level level) {
  text_add_string(&writer->out, "{ ");
  bool ok = write_members(writer, map, level);
  text_add_string(&writer->out, " }");
  return ok;
}

static bool write_typed(struct value_writer *writer, struct node *node, enum key key) {
  const struct key_info *info = &schema[key];
  uint64_t value;
  if (info->type == TYPE_MAP && node->type == TOKEN_MAP)
    return write_map(writer, node, info->inner);
  if (info->type == TYPE_MAP || node->type != TOKEN_SCALAR ||
      !yaml_parse_scalar(info->type, node->text, strlen(node->text), &value))
    return value_refuse(writer, node, key, info->traits & IS_LIST);
  yaml_add_scalar(&writer->out, info->type, value);
  return true;
}

static bool write_list(struct value_writer *writer, struct node *list, enum key key) {
  text_add_char(&writer->out, '[');
  for (struct node *child = list->children; child; child = child->next) {
    text_add_char(&writer->out, ' ');
    if (key == KEY_UNKNOWN && node_is_null(child) && !*child->text)
      text_add_string(&writer->out, "null"); /* Flow style has no empty element. */
    else if (!(key == KEY_UNKNOWN ? value_write_unknown(writer, child)
                                  : write_typed(writer, child, key)))
      return false;
    text_add_char(&writer->out, child->next ? ',' : ' ');
  }
  text_add_char(&writer->out, ']');
  return true;
}

/* In the short spellings, since LLVM's parser stumbles over most others. */
static void write_tag(struct text *out, const char *tag) {
  static const char standard[] = "tag:yaml.org,2002:";
  bool is_standard = strncmp(tag, standard, strlen(standard)) == 0 && tag[strlen(standard)];
  bool is_verbatim = !is_standard && *tag != '!';
  text_add_string(out, is_standard ? "!!" : is_verbatim ? "!<" : "!");
  for (tag += is_standard ? strlen(standard) : !is_verbatim; *tag; tag++)
    text_add_format(out, isalnum((unsigned char)*tag) || strchr("./-_", *tag) ? "%c" : "%%%02X",
                    (unsigned char)*tag);
  text_add_string(out, is_verbatim ? "> " : " ");
}

bool value_write_unknown(struct value_writer *writer, struct node *node) {
  if (node->tag)
    write_tag(&writer->out, node->tag);
  if (node->type == TOKEN_MAP)
    return write_map(writer, node, LEVEL_NONE);
  if (node->type == TOKEN_LIST)
    return write_list(writer, node, KEY_UNKNOWN);
  (node->plain ? yaml_add_plain : yaml_add_string)(&writer->out, node->text);
  return true;
}

bool value_write_known(struct value_writer *writer, struct node *node, enum key key) {
  lint_log_key(writer->log, key, node->line);
  if (!(schema[key].traits & IS_LIST))
    return write_typed(writer, node, key);
  if (node->type != TOKEN_LIST && !node_is_null(node))
    return value_refuse(writer, node, key, false);
  return write_list(writer, node, key);
}

bool value_write_tree(struct value_writer *writer, struct node *node) {
  if (node->type != TOKEN_LIST)
    return node_is_null(node) || value_refuse(writer, node, KEY_INLINE_TREE, false);
  uint64_t place = 0;
  for (struct node *child = node->children; child; child = child->next) {
    if (child->type != TOKEN_MAP)
      return value_refuse(writer, child, KEY_INLINE_TREE, true);
    const struct node *stated = node_find(child, KEY_NODE_GUID);
    if (stated)
      yaml_parse_scalar(TYPE_U32, stated->text, strlen(stated->text), &place);
    text_add_decimal(&writer->out, place);
    text_add_char(&writer->out, ' ');
    bool ok = write_members(writer, child, LEVEL_INLINE_NODE);
    text_add_char(&writer->out, '\n');
    if (!ok)
      return false;
  }
  return true;
}
