#include "format/yaml/document.h"

#include "format/yaml/scalar.h"
#include "io/input.h"
#include "model/profile.h"

#include <ctype.h>
#include <inttypes.h>

void yaml_document_start(struct yaml_document *document, const char *source) {
  header_free(&document->header);
  document->header =
      (struct header){FORMAT_YAML, .dfs_order = true, .source = source, .events_source = source};
  struct block_set old = document->set;
  document->set = (struct block_set){.functions = {old.functions.items, 0, old.functions.capacity},
                                     .items = {old.items.items, 0, old.items.capacity}};
  old.functions.items = NULL;
  old.functions.count = 0;
  old.items.items = NULL;
  block_set_free(&old);
  document->outer_items.count = 0;
  document->has_probe_table = false;
}

void yaml_document_free(struct yaml_document *document) {
  header_free(&document->header);
  block_set_free(&document->set);
  free(document->outer_items.items);
  free(document->item_lines.items);
  *document = (struct yaml_document){0};
}

/* Points the first functions at their items. */
static void hand_out_items(struct yaml_document *document) {
  struct item *items = document->set.items.items;
  struct flat_function *functions = document->set.functions.items;
  for (size_t i = 0; i < document->set.functions.count && !functions[i].items; i++) {
    functions[i].items = items;
    items += functions[i].item_count;
  }
}

void yaml_document_append(struct yaml_document *document, struct yaml_document *part,
                          uint64_t lines) {
  hand_out_items(part);
  for (size_t i = 0; i < part->set.functions.count; i++) {
    part->set.functions.items[i].line += lines;
    *ARRAY_PUSH(document->set.functions) = part->set.functions.items[i];
  }
  arena_take(&document->set.arena, &part->set.arena);
  arena_adopt(&document->set.arena, part->set.items.items);
  memset(&part->set.items, 0, sizeof part->set.items);
}

static bool take_flags(struct header *header, const struct node *list,
                       struct value_writer *writer) {
  if (list->type != TOKEN_LIST)
    return value_refuse(writer, list, KEY_FLAGS, false);
  for (const struct node *node = list->children; node; node = node->next) {
    unsigned bit = 0;
    while (bit < FLAG_COUNT && strcmp(node->text, flag_name(bit)) != 0)
      bit++;
    if (header->flags >> bit & 1)
      lint_log_describe(writer->log, QUIRK_LOOSE_VALUE, node->line, "the flag '%s' stands twice",
                        node->text);
    if (bit < FLAG_COUNT)
      header->flags |= 1U << bit;
    else if (!lint_log_fault(writer->log, node->line, writer->err,
                             "expected lbr, sample or memevent as a flag, found '%.60s'",
                             node->text))
      return false;
  }
  header->samples = header->flags & FLAG_SAMPLE;
  return true;
}

/* Splits at each `separator`, but not inside an event such as "cpu/event=1,umask=2/". */
static void insert_parts(string_list *set, const char *text, const char *separator, bool events) {
  bool inside = false;
  for (const char *at = text;; at++) {
    inside ^= events && *at == '/';
    if (*at && (inside || strncmp(at, separator, strlen(separator)) != 0))
      continue;
    if (at > text)
      strings_insert(set, text, (size_t)(at - text));
    if (!*at)
      return;
    text = at + strlen(separator);
    at = text - 1;
  }
}

static char *copy_build_id(const char *text) {
  char *id = copy_string(text);
  if (id[strspn(id, "0123456789abcdefABCDEF")] == '\0')
    for (char *at = id; *at; at++)
      *at = (char)tolower((unsigned char)*at);
  return id;
}

bool yaml_document_take_header(struct yaml_document *document, enum key key,
                               const struct node *node, struct value_writer *writer) {
  struct header *header = &document->header;
  if (key == KEY_FLAGS)
    return take_flags(header, node, writer);
  if (node->type != TOKEN_SCALAR)
    return value_refuse(writer, node, key, false);
  const char *text = node->text;
  value_note_spelling(writer, node, key);
  if (key == KEY_BINARY_NAME && *text) {
    header->binary_name = copy_string(text);
  } else if (key == KEY_BUILD_ID && *text) {
    header->build_id = copy_build_id(text);
  } else if (key == KEY_ORIGIN) {
    insert_parts(&header->origins, text, "; ", false);
  } else if (key == KEY_EVENTS) {
    insert_parts(&header->events, text, ",", true);
    if (strchr(text, ','))
      lint_log_quirk(writer->log, QUIRK_COMMA_IN_EVENTS, node->line);
  } else if (key == KEY_HASH_FUNC) {
    header->states_hash_func = true;
    header->xxh3 = strcmp(text, "xxh3") == 0;
    if (!header->xxh3 && strcmp(text, "std-hash") != 0)
      return lint_log_fault(writer->log, node->line, writer->err,
                            "expected std-hash or xxh3 for 'hash-func', found '%.60s'", text);
  }
  return true;
}

static uint64_t number_of(const struct node *node) {
  uint64_t value = 0;
  yaml_parse_scalar(TYPE_U64, node->text, strlen(node->text), &value);
  return value;
}

static const struct node *elements_of(const struct node *table, enum key key) {
  const struct node *list = node_find(table, key);
  return list ? list->children : NULL;
}

bool yaml_document_take_table(struct yaml_document *document, const struct node *node,
                              struct value_writer *writer) {
  ARRAY(uint64_t) checksums = {0};
  for (const struct node *at = elements_of(node, KEY_TABLE_CHECKSUMS); at; at = at->next)
    *ARRAY_PUSH(checksums) = number_of(at);
  const struct node *guid = elements_of(node, KEY_TABLE_GUIDS);
  const struct node *index = elements_of(node, KEY_TABLE_INDICES);
  for (; guid && index && number_of(index) < checksums.count;
       guid = guid->next, index = index->next)
    probe_table_push(&document->set.probe_table,
                     (struct probe_origin){number_of(guid), checksums.items[number_of(index)]});
  free(checksums.items);
  document->has_probe_table = true;
  if (!guid && !index)
    return true;
  writer->log->cause = QUIRK_BROKEN_PROBES;
  return lint_log_fault(writer->log, node->line, writer->err,
                        "in the probe table, 'gh' must give a place in 'hs' for each of 'gs'");
}

/* The function of each fid, and another one if a different name claims it too. */
struct fids {
  struct index index;
  uint32_t *rivals;
};

/* The function with `fid`; or NO_FUNCTION, and `probe` is ready to insert it. */
static uint32_t find_fid(const struct index *index, const struct flat_function *functions,
                         uint32_t fid, struct index_probe *probe) {
  *probe = index_probe(index, fid * 0x9E3779B97F4A7C15U >> 32);
  for (uint32_t id; (id = index_next(index, probe)) != INDEX_NONE;)
    if (functions[id].fid == fid)
      return id;
  return NO_FUNCTION;
}

static struct fids list_fids(const struct block_set *set) {
  const struct flat_function *functions = set->functions.items;
  struct fids fids = {.rivals = allocate(set->functions.count, sizeof *fids.rivals)};
  for (uint32_t i = 0; i < set->functions.count; i++) {
    struct index_probe probe;
    uint32_t owner = find_fid(&fids.index, functions, functions[i].fid, &probe);
    if (owner == NO_FUNCTION && functions[i].fid != 0)
      index_insert(&fids.index, &probe, i);
    else if (owner != NO_FUNCTION &&
             strcmp(functions[owner].name.text, functions[i].name.text) != 0)
      fids.rivals[owner] = i;
  }
  return fids;
}

static bool resolve_calls(const struct block_set *set, const struct flat_function *flat,
                          struct fids *fids, struct value_writer *writer) {
  const struct flat_function *functions = set->functions.items;
  bool ok = true;
  for (size_t i = 0; ok && i < flat->item_count; i++) {
    struct item *item = &flat->items[i];
    struct index_probe probe;
    if (item_kind(item) != ITEM_CALL)
      continue;
    uint32_t callee = item->target = find_fid(&fids->index, functions, item->target, &probe);
    if (callee == NO_FUNCTION || !fids->rivals[callee])
      continue;
    const struct flat_function *rival = &functions[fids->rivals[callee]];
    fids->rivals[callee] = 0;
    writer->log->cause = QUIRK_REPEATED_FID;
    ok = lint_log_fault(
        writer->log, rival->line, writer->err,
        "'%.200s' has the fid %u of '%.200s' on line %" PRIu64 ", so calls to it are ambiguous",
        rival->name.text, rival->fid, functions[callee].name.text, functions[callee].line);
  }
  return ok;
}

static bool resolve_tree(struct block_set *set, struct flat_function *flat,
                         struct value_writer *writer) {
  for (size_t i = 0; i < flat->item_count; i++) {
    struct item *item = &flat->items[i];
    if (!item_is_key(set, item, ITEM_FUNCTION, KEY_INLINE_TREE))
      continue;
    writer->out.length = 0;
    if (!probe_tree_resolve(item->value, &set->probe_table, &writer->out)) {
      *item = flat->items[--flat->item_count];
      writer->log->cause = QUIRK_BROKEN_PROBES;
      return lint_log_fault(writer->log, flat->line, writer->err,
                            "this function's inline tree points beyond the probe table");
    }
    item->value = arena_copy_string(&set->arena, text_string(&writer->out));
  }
  return true;
}

/* merge-fdata keeps trees and loses their table, and llvm-bolt crashes on the result. */
static void drop_probes(const struct block_set *set, struct flat_function *flat) {
  size_t kept = 0;
  for (size_t i = 0; i < flat->item_count; i++) {
    const struct item *item = &flat->items[i];
    if (!item_is_key(set, item, ITEM_FUNCTION, KEY_INLINE_TREE) &&
        !item_is_key(set, item, ITEM_BLOCK, KEY_PROBES) &&
        !item_is_key(set, item, ITEM_CALL, KEY_CALL_PROBE) &&
        !item_is_key(set, item, ITEM_CALL, KEY_CALL_PROBE_NODE) &&
        !item_is_key(set, item, ITEM_CALL, KEY_CALL_INDIRECT))
      flat->items[kept++] = *item;
  }
  flat->item_count = kept;
}

static void note_probe_form(struct block_set *set, const struct lint_log *log) {
  const uint64_t *lines = log->key_lines;
  if (lines[KEY_PROBE_MASK] || lines[KEY_PROBE_CALLS] || lines[KEY_PROBE_ICALLS] ||
      lines[KEY_PROBE_NODE])
    set->probe_form_sources[0] = log->file;
  if (lines[KEY_CALL_PROBE] || lines[KEY_CALL_PROBE_NODE] || lines[KEY_CALL_INDIRECT])
    set->probe_form_sources[1] = log->file;
}

bool yaml_document_finish(struct yaml_document *document, struct value_writer *writer) {
  struct block_set *set = &document->set;
  set->document = (struct flat_function){.items = document->outer_items.items,
                                         .item_count = document->outer_items.count};
  const char *tree = schema[KEY_INLINE_TREE].name;
  bool has_trees = writer->log->key_lines[KEY_INLINE_TREE] &&
                   names_find(&set->keys, tree, strlen(tree)) != INDEX_NONE;
  bool orphaned = has_trees && !document->has_probe_table;
  if (orphaned)
    lint_log_quirk(writer->log, QUIRK_PROBES_WITHOUT_TABLE,
                   writer->log->key_lines[KEY_INLINE_TREE]);
  else
    note_probe_form(set, writer->log);

  hand_out_items(document);
  struct fids fids = list_fids(set);
  bool ok = true;
  for (size_t i = 0; ok && i < set->functions.count; i++)
    ok = resolve_calls(set, &set->functions.items[i], &fids, writer);
  index_free(&fids.index);
  free(fids.rivals);
  for (size_t i = 0; i < set->functions.count; i++) {
    struct flat_function *flat = &set->functions.items[i];
    if (orphaned)
      drop_probes(set, flat);
    else if (has_trees)
      ok = ok && resolve_tree(set, flat, writer);
  }
  return ok;
}
