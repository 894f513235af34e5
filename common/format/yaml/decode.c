/* Builds a profile's functions from YAML tokens, with a stack of the maps and lists that are open.
 * The keys that hold the structure and the counts are taken as they come. Any other value, such as
 * a header string, a probe or an unknown key, is first gathered into a tree (value.h). */
#include "format/yaml/decode.h"

#include "format/yaml/lint.h"
#include "format/yaml/scalar.h"

#include <inttypes.h>

static inline uint64_t value_of(const struct yaml_decoder *decoder, const struct frame *frame,
                                enum key key) {
  return decoder->values[key] & -(uint64_t)(frame->seen >> (key % 32) & 1);
}

/* True for a key whose value is one number that the decoder itself needs. */
static inline bool is_plain_number(enum key key) {
  return key != KEY_UNKNOWN && schema[key].traits == 0 && schema[key].type <= TYPE_HEX64;
}

void yaml_decoder_start(struct yaml_decoder *decoder, struct header *header, struct lint_log *log,
                        struct error *err) {
  block_sum_free(decoder->documents);
  decoder->documents = NULL;
  decoder->header = header;
  decoder->depth = decoder->builder.depth = decoder->document_count = 0;
  decoder->writer = (struct value_writer){decoder->writer.out, log, &decoder->document.set, err};
  for (enum key key = 0; key < KEY_COUNT; key++)
    decoder->required[schema[key].level] |= schema[key].fallback ? 0 : key_bit(key);
}

void yaml_decoder_free(struct yaml_decoder *decoder) {
  block_sum_free(decoder->documents);
  yaml_document_free(&decoder->document);
  value_builder_free(&decoder->builder);
  text_free(&decoder->writer.out);
  free(decoder->key_serials.items);
  *decoder = (struct yaml_decoder){decoder->options};
}

/* A function, block, call or successor starts with a place for its own item. */
static inline void open_frame(struct yaml_decoder *decoder, enum level level, enum key key,
                              uint64_t line) {
  decoder->frames[decoder->depth++] =
      (struct frame){level, key, 0, line, ++decoder->map_count, decoder->document.set.items.count};
  if (level >= LEVEL_FUNCTION && level != LEVEL_NONE)
    ARRAY_PUSH(decoder->document.set.items)->key = 0;
  if (level == LEVEL_FUNCTION)
    decoder->function_name = (struct name){"", 0};
}

static inline void set_item(struct item *item, enum item_kind kind, uint64_t site, uint64_t target,
                            uint64_t first, uint64_t second) {
  *item = (struct item){item_rank(kind, 0), site, (uint32_t)target, 0, {{first, second}}};
}

/* Keys come in any order, so what a map holds learns its place only when the map closes. */
static inline bool close_map(struct yaml_decoder *decoder, const struct frame *frame) {
#define VALUE(name) value_of(decoder, frame, KEY_##name)
  struct yaml_document *document = &decoder->document;
  if (decoder->required[frame->level] & ~frame->seen &&
      !value_refuse_absences(&decoder->writer, frame->level, frame->seen, frame->line))
    return false;
  if (frame->level < LEVEL_FUNCTION)
    return true;
  struct item *own = &document->set.items.items[frame->first_item];
  size_t count = document->set.items.count - frame->first_item;
  if (decoder->writer.log->on_quirk) {
    ARRAY_RESERVE(document->item_lines, document->set.items.capacity);
    document->item_lines.items[frame->first_item] = frame->line;
  }
  if (frame->level == LEVEL_FUNCTION) {
    set_item(own, ITEM_FUNCTION, 0, 0, VALUE(FUNCTION_EXEC), VALUE(EXTERN));
    *ARRAY_PUSH(document->set.functions) = (struct flat_function){decoder->function_name,
                                                                  (uint32_t)VALUE(FID),
                                                                  (uint32_t)VALUE(NBLOCKS),
                                                                  VALUE(FUNCTION_HASH),
                                                                  document->header.source,
                                                                  frame->line,
                                                                  NULL,
                                                                  count};
    return true;
  }
  if (frame->level == LEVEL_BLOCK) {
    set_item(own, ITEM_BLOCK, VALUE(BLOCK_HASH), VALUE(INSNS), VALUE(BLOCK_EXEC),
             VALUE(BLOCK_EVENTS));
    for (size_t i = 0; i < count; i++)
      own[i].rank |= item_rank(0, (uint32_t)VALUE(BID));
    return true;
  }
  if (frame->level == LEVEL_CALL)
    set_item(own, ITEM_CALL, item_site((uint32_t)VALUE(CALL_OFFSET), (uint32_t)VALUE(CALL_DISC)),
             VALUE(CALL_FID), VALUE(CALL_COUNT), VALUE(CALL_MISSES));
  else
    set_item(own, ITEM_SUCCESSOR, 0, VALUE(SUCCESSOR_BID), VALUE(SUCCESSOR_COUNT),
             VALUE(SUCCESSOR_MISSES));
  for (size_t i = 1; i < count; i++) {
    own[i].site = own->site;
    own[i].target = own->target;
  }
  return true;
#undef VALUE
}

/* A further key of the open map. */
static struct item *add_keyed_item(struct yaml_decoder *decoder, uint32_t name, bool summed) {
  struct yaml_document *document = &decoder->document;
  enum level level = decoder->frames[decoder->depth - 1].level;
  struct item *item =
      level < LEVEL_FUNCTION ? ARRAY_PUSH(document->outer_items) : ARRAY_PUSH(document->set.items);
  *item = (struct item){.rank = item_rank((enum item_kind)level, 0), .key = item_key(name, summed)};
  if (!summed)
    item->value = arena_copy_string(&document->set.arena, text_string(&decoder->writer.out));
  return item;
}

static bool take_unknown(struct yaml_decoder *decoder, struct node *node) {
  struct value_writer *writer = &decoder->writer;
  const struct frame *frame = &decoder->frames[decoder->depth - 1];
  uint32_t name = value_note_unknown(writer, node, frame->level);
  ARRAY_EXTEND(decoder->key_serials, (size_t)name + 1);
  uint64_t *serial = &decoder->key_serials.items[name].by_level[frame->level];
  if (*serial == frame->serial)
    return value_refuse_repeat(writer, node->name, node->line);
  *serial = frame->serial;

  bool summed = strings_have(&decoder->options->sum_keys, node->name);
  uint64_t number = 0;
  if (summed && !yaml_parse_scalar(TYPE_U64, node->text, strlen(node->text), &number))
    return lint_log_fault(writer->log, node->line, writer->err,
                          "--sum-key needs a whole number for '%.200s'", node->name);
  if (!summed && !value_write_unknown(writer, node))
    return false;
  struct item *item = add_keyed_item(decoder, name, summed);
  if (summed)
    item->counts[0] = number;
  return true;
}

static bool take_probes(struct yaml_decoder *decoder, enum key key, struct node *node) {
  struct value_writer *writer = &decoder->writer;
  if (key == KEY_PROBE_TABLE && node_is_null(node))
    return true;
  if (!(key == KEY_INLINE_TREE ? value_write_tree(writer, node)
                               : value_write_known(writer, node, key)))
    return false;
  if (writer->out.length > 0 && strcmp(text_string(&writer->out), schema[key].fallback) != 0)
    add_keyed_item(decoder, block_set_key(writer->set, node->name, strlen(node->name)), false);
  return key != KEY_PROBE_TABLE || yaml_document_take_table(&decoder->document, node, writer);
}

static bool take_number(struct yaml_decoder *decoder, enum key key, const struct node *node) {
  uint64_t *value = &decoder->values[key];
  if (!yaml_parse_scalar(schema[key].type, node->text, strlen(node->text), value)) {
    *value = 0;
    return value_refuse(&decoder->writer, node, key, false);
  }
  if (key == KEY_DFS_ORDER) {
    decoder->document.header.states_dfs_order = true;
    decoder->document.header.dfs_order = *value;
  }
  return key != KEY_VERSION || *value == 1 ||
         lint_log_fault(decoder->writer.log, node->line, decoder->writer.err,
                        "profile-version is %" PRIu64 ", but BOLT knows only 1", *value);
}

/* Takes a complete value that is not part of the profile's structure. */
static bool take_value(struct yaml_decoder *decoder, enum key key, struct node *node) {
  struct value_writer *writer = &decoder->writer;
  writer->out.length = 0;
  if (decoder->depth == 0)
    return lint_log_fault(writer->log, node->line, writer->err,
                          "expected a profile, which is a map of 'header' and 'functions'");
  if (key == KEY_UNKNOWN)
    return take_unknown(decoder, node);
  const struct key_info *info = &schema[key];
  bool element = !node->name;
  if (info->type != TYPE_STRING)
    value_note_spelling(writer, node, key);
  if (info->traits & IS_PROBE)
    return take_probes(decoder, key, node);
  if (info->type == TYPE_MAP)
    return (!element && (info->traits & IS_LIST) && node_is_null(node)) ||
           value_refuse(writer, node, key, element);
  if (info->type != TYPE_STRING)
    return take_number(decoder, key, node);
  if (key == KEY_NAME)
    return value_refuse(writer, node, key, false);
  return yaml_document_take_header(&decoder->document, key, node, writer);
}

static struct hole scalar_of(const struct token *token, const struct hole *holes) {
  if (token->hole_kind != HOLE_NONE)
    return holes[token->hole];
  return (struct hole){0, token->text, strlen(token->text)};
}

static bool gather(struct yaml_decoder *decoder, const struct token *token,
                   const struct hole *holes, uint64_t line) {
  struct value_builder *builder = &decoder->builder;
  if (!value_add_token(builder, token, scalar_of(token, holes), line))
    return error_at(decoder->writer.err, decoder->writer.log->file, builder->root->line,
                    "this value has more elements than the limit of about three million");
  return builder->depth > 0 || decoder->gathered_is_refused ||
         take_value(decoder, decoder->gathered_key, builder->root);
}

static void take_name(struct yaml_decoder *decoder, struct hole scalar) {
  size_t length = function_name_length(scalar.text, scalar.length);
  decoder->function_name =
      (struct name){arena_copy(&decoder->document.set.arena, scalar.text, length), length};
}

static bool take_document_token(struct yaml_decoder *decoder, const struct token *token,
                                uint64_t line) {
  struct value_writer *writer = &decoder->writer;
  if (token->type == TOKEN_DOCUMENT_END) {
    if (token->plain && decoder->options->needs_end_marker && !decoder->is_part)
      return error_at(writer->err, writer->log->file, MAX(line, 2) - 1,
                      "the closing '...' is missing, so the file may be cut off; fetch it again, "
                      "or if it is whole, add a line '...' here");
    if (token->plain)
      lint_log_quirk(writer->log, QUIRK_NO_END_MARKER, MAX(line, 2) - 1);
    if (decoder->is_part)
      return true;
    if (writer->log->on_quirk)
      yaml_lint(&decoder->document, writer->log);
    if (!yaml_document_finish(&decoder->document, writer))
      return false;
    if (!header_agrees(decoder->header, &decoder->document.header, writer->err))
      return error_locate(writer->err, writer->log->file,
                          writer->log->quirk_lines[QUIRK_SECOND_DOCUMENT]);
    header_add(decoder->header, &decoder->document.header);
    return !decoder->documents ||
           block_sum_add(decoder->documents, &decoder->document.set, WEIGHT_ONE, writer->err);
  }
  if (decoder->document_count++ > 0) {
    if (decoder->is_part)
      return false;
    lint_log_quirk(writer->log, QUIRK_SECOND_DOCUMENT, line);
    if (!decoder->documents && !block_sum_add(decoder->documents = block_sum_new(),
                                              &decoder->document.set, WEIGHT_ONE, writer->err))
      return false;
  }
  yaml_document_start(&decoder->document, writer->log->file);
  return true;
}

/* True if a second value for `key` can stand in for the first without loss of a count. */
static bool repeats_harmlessly(const struct yaml_decoder *decoder, enum key key,
                               struct hole scalar) {
  uint64_t value;
  if (!is_plain_number(key))
    return schema[key].type != TYPE_MAP;
  return yaml_parse_scalar(schema[key].type, scalar.text, scalar.length, &value) &&
         value == decoder->values[key];
}

/* Takes any token; the loop in yaml_decode() only shortens the way for the common ones. */
static __attribute__((noinline)) bool take_token(struct yaml_decoder *decoder, struct token *token,
                                                 const struct hole *holes, uint64_t line) {
  if (token->hole_kind == HOLE_OPTIONAL_NUMBER && holes[token->hole].length == 0)
    return true;
  if (decoder->builder.depth > 0)
    return gather(decoder, token, holes, line);
  if (token->type >= TOKEN_DOCUMENT)
    return take_document_token(decoder, token, line);
  decoder->gathered_is_refused = false;
  if (decoder->depth == 0 && token->type == TOKEN_MAP) {
    open_frame(decoder, LEVEL_TOP, KEY_UNKNOWN, line);
    return true;
  }
  if (decoder->depth == 0)
    return gather(decoder, token, holes, line);

  struct frame *frame = &decoder->frames[decoder->depth - 1];
  enum key key = frame->key;
  if (token->name) {
    if (token->level != frame->level)
      token->key = schema_find(frame->level, token->name, strlen(token->name));
    token->is_routine = false;
    token->level = frame->level;
    key = token->key;
  }
  decoder->gathered_key = key;
  if (!token->name || key == KEY_UNKNOWN)
    return gather(decoder, token, holes, line);
  if (frame->seen & key_bit(key)) {
    decoder->gathered_is_refused = true;
    if (!repeats_harmlessly(decoder, key, scalar_of(token, holes)))
      decoder->writer.log->cause = QUIRK_OVERWRITTEN_KEY;
    return value_refuse_repeat(&decoder->writer, token->name, line) &&
           gather(decoder, token, holes, line);
  }
  frame->seen |= key_bit(key);
  lint_log_key(decoder->writer.log, key, line);

  const struct key_info *info = &schema[key];
  struct hole scalar = scalar_of(token, holes);
  if (info->type == TYPE_MAP && !(info->traits & IS_PROBE) &&
      token->type == (info->traits & IS_LIST ? TOKEN_LIST : TOKEN_MAP))
    open_frame(decoder, token->type == TOKEN_LIST ? LEVEL_NONE : info->inner, key, line);
  else if (key == KEY_NAME && token->type == TOKEN_SCALAR)
    take_name(decoder, scalar);
  else if (!is_plain_number(key) || key == KEY_VERSION ||
           !yaml_parse_scalar(info->type, scalar.text, scalar.length, &decoder->values[key]))
    return gather(decoder, token, holes, line);
  else if (token->hole_kind >= HOLE_NUMBER)
    token->is_routine = true;
  return true;
}

bool yaml_decode(struct yaml_decoder *decoder, struct token *tokens, size_t count,
                 const struct hole *holes, uint64_t first_line) {
  struct lint_log *log = decoder->writer.log;
  for (struct token *token = tokens; token < tokens + count; token++) {
    uint64_t line = first_line + token->line;
    if (decoder->depth > 0 && decoder->builder.depth == 0) {
      struct frame *frame = &decoder->frames[decoder->depth - 1];
      if (token->is_routine && token->level == frame->level) {
        const struct hole *hole = &holes[token->hole];
        enum key key = token->key;
        if (!(frame->seen & key_bit(key)) && hole->number <= yaml_largest(schema[key].type) &&
            log->key_lines[key]) {
          frame->seen |= hole->length ? key_bit(key) : 0;
          decoder->values[key] = hole->number;
          continue;
        }
      } else if (token->type == TOKEN_CLOSE) {
        decoder->depth--;
        if (frame->level != LEVEL_NONE && !close_map(decoder, frame))
          return false;
        continue;
      } else if (token->type == TOKEN_MAP && frame->level == LEVEL_NONE) {
        open_frame(decoder, schema[frame->key].inner, frame->key, line);
        continue;
      }
    }
    if (!take_token(decoder, token, holes, line))
      return false;
  }
  return true;
}
