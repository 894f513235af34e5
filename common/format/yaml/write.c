#include "format/yaml/yaml.h"

#include "format/yaml/scalar.h"
#include "io/output.h"

/* LLVM pads "key:" to this width. */
enum { VALUE_COLUMN = 17 };

#define INLINE static inline __attribute__((always_inline))

struct writer {
  const struct profile *profile;
  const struct function **order; /* By fid. */
};

INLINE void add_padding(struct text *text, size_t width) {
  size_t padding = width < VALUE_COLUMN ? VALUE_COLUMN - width : 1;
  memset(text_reserve(text, VALUE_COLUMN), ' ', VALUE_COLUMN);
  text->length += padding;
}

INLINE void add_key(struct text *text, const char *indent, enum key key) {
  text_add_string(text, indent);
  text_add_string(text, schema[key].name);
  text_add_char(text, ':');
  add_padding(text, strlen(schema[key].name) + 1);
}

/* An optional number is left out when it is zero, which is the default of each. */
INLINE void add_number_line(struct text *text, const char *indent, enum key key, uint64_t value) {
  if (value == 0 && schema[key].fallback && schema[key].type != TYPE_BOOL)
    return;
  add_key(text, indent, key);
  yaml_add_scalar(text, schema[key].type, value);
  text_add_char(text, '\n');
}

INLINE void add_flow_number(struct text *text, const char *before, enum key key, uint64_t value) {
  if (value == 0 && schema[key].fallback)
    return;
  text_add_string(text, before);
  text_add_string(text, schema[key].name);
  text_add_string(text, ": ");
  yaml_add_scalar(text, schema[key].type, value);
}

static void add_string_line(struct text *text, const char *indent, enum key key,
                            const char *value) {
  add_key(text, indent, key);
  yaml_add_string(text, value ? value : "");
  text_add_char(text, '\n');
}

static void add_attribute_lines(struct text *text, const char *indent, const struct attribute *at) {
  for (; at; at = at->next) {
    text_add_string(text, indent);
    size_t start = text->length;
    yaml_add_string(text, at->key);
    text_add_char(text, ':');
    if (*at->value)
      add_padding(text, text->length - start);
    text_add_string(text, at->value);
    text_add_char(text, '\n');
  }
}

INLINE void end_flow_map(struct text *text, const struct attribute *at, bool last) {
  for (; at; at = at->next) {
    text_add_string(text, ", ");
    yaml_add_string(text, at->key);
    text_add_string(text, ": ");
    text_add_string(text, at->value);
  }
  if (last)
    text_add_string(text, " } ]\n");
  else
    text_add_string(text, " }, ");
}

/* llvm-bolt uses only the first target of a direct call, which has two if one host's file lacked
 * the callee. So the hottest comes first. */
static inline int compare_calls(const void *left, const void *right) {
  const struct call *a = left, *b = right;
  bool same_site = a->offset == b->offset;
  return same_site && a->count != b->count ? COMPARE(b->count, a->count) : call_compare(a, b);
}

static void add_calls(struct text *text, const struct profile *profile, const struct block *block) {
  struct call few[16];
  struct call *calls =
      block->call_count <= COUNT_OF(few) ? few : allocate(block->call_count, sizeof *calls);
  memcpy(calls, block->calls, block->call_count * sizeof *calls);
  sort_nearly_sorted(calls, block->call_count, sizeof *calls, compare_calls);
  add_key(text, "        ", KEY_CALLS);
  text_add_string(text, "[ ");
  for (uint32_t i = 0; i < block->call_count; i++) {
    const struct call *call = &calls[i];
    add_flow_number(text, "{ ", KEY_CALL_OFFSET, call->offset);
    add_flow_number(text, ", ", KEY_CALL_FID,
                    call->callee == NO_FUNCTION ? 0 : profile->functions[call->callee].fid);
    add_flow_number(text, ", ", KEY_CALL_DISC, call->disc);
    add_flow_number(text, ", ", KEY_CALL_COUNT, call->count);
    add_flow_number(text, ", ", KEY_CALL_MISSES, call->mispredictions);
    end_flow_map(text, call->attributes, i + 1 == block->call_count);
  }
  if (calls != few)
    free(calls);
}

static void add_successors(struct text *text, const struct block *block) {
  /* As BOLT lists a conditional branch: the fall-through second. */
  bool swap = block->successor_count == 2 && block->successors[0].target == block->id + 1;
  add_key(text, "        ", KEY_SUCCESSORS);
  text_add_string(text, "[ ");
  for (uint32_t i = 0; i < block->successor_count; i++) {
    const struct successor *successor = &block->successors[i ^ swap];
    add_flow_number(text, "{ ", KEY_SUCCESSOR_BID, successor->target);
    add_flow_number(text, ", ", KEY_SUCCESSOR_COUNT, successor->count);
    add_flow_number(text, ", ", KEY_SUCCESSOR_MISSES, successor->mispredictions);
    end_flow_map(text, successor->attributes, i + 1 == block->successor_count);
  }
}

static void add_block(struct text *text, const struct profile *profile, const struct block *block) {
  add_number_line(text, "      - ", KEY_BID, block->id);
  add_number_line(text, "        ", KEY_INSNS, block->instructions);
  add_number_line(text, "        ", KEY_BLOCK_HASH, block->hash);
  add_number_line(text, "        ", KEY_BLOCK_EXEC, block->exec);
  add_number_line(text, "        ", KEY_BLOCK_EVENTS, block->samples);
  if (block->call_count > 0)
    add_calls(text, profile, block);
  if (block->successor_count > 0)
    add_successors(text, block);
  add_attribute_lines(text, "        ", block->attributes);
}

static void add_function(const void *context, size_t number, struct text *text) {
  const struct writer *writer = context;
  const struct function *function = writer->order[number];
  add_string_line(text, "  - ", KEY_NAME, function->name);
  add_number_line(text, "    ", KEY_FID, function->fid);
  add_number_line(text, "    ", KEY_FUNCTION_HASH, function->hash);
  add_number_line(text, "    ", KEY_FUNCTION_EXEC, function->exec_count);
  add_number_line(text, "    ", KEY_EXTERN, function->extern_count);
  add_number_line(text, "    ", KEY_NBLOCKS, function->nblocks);
  if (function->block_count > 0)
    text_add_string(text, "    blocks:\n");
  for (uint32_t b = 0; b < function->block_count; b++)
    add_block(text, writer->profile, &function->blocks[b]);
  add_attribute_lines(text, "    ", function->attributes);
}

static void add_header(struct text *text, const struct header *header) {
  text_add_string(text, "---\nheader:\n");
  add_number_line(text, "  ", KEY_VERSION, 1);
  add_string_line(text, "  ", KEY_BINARY_NAME, header->binary_name);
  add_string_line(text, "  ", KEY_BUILD_ID, header->build_id);
  add_key(text, "  ", KEY_FLAGS);
  text_add_string(text, "[ ");
  for (unsigned bit = 0; bit < FLAG_COUNT; bit++)
    if (header->flags >> bit & 1)
      text_add_format(text, "%s%s", flag_name(bit), header->flags >> bit > 1 ? ", " : "");
  text_add_string(text, " ]\n");

  struct text origins = {0};
  for (size_t i = 0; i < header->origins.count; i++)
    text_add_format(&origins, "%s%s", i ? "; " : "", header->origins.items[i]);
  add_string_line(text, "  ", KEY_ORIGIN, text_string(&origins));
  text_free(&origins);
  /* One name only: llvm-bolt rejects a list. */
  add_string_line(text, "  ", KEY_EVENTS, header->events.count ? header->events.items[0] : NULL);
  if (header->states_dfs_order)
    add_number_line(text, "  ", KEY_DFS_ORDER, header->dfs_order);
  if (header->states_hash_func)
    add_string_line(text, "  ", KEY_HASH_FUNC, header->xxh3 ? "xxh3" : "std-hash");
}

static int compare_fids(const void *left, const void *right) {
  return COMPARE((*(const struct function *const *)left)->fid,
                 (*(const struct function *const *)right)->fid);
}

void yaml_write(const struct profile *profile, FILE *out, unsigned threads) {
  struct text *text = &(struct text){0};
  add_header(text, &profile->header);
  add_attribute_lines(text, "  ", profile->header_attributes);
  text_add_string(text, profile->function_count ? "functions:\n" : "functions:       []\n");
  const struct function **order =
      allocate(profile->function_count, sizeof(const struct function *));
  for (uint32_t f = 0; f < profile->function_count; f++)
    order[f] = &profile->functions[f];
  sort(order, profile->function_count, sizeof(const struct function *), compare_fids);
  output_drain_all(out, text);
  output_items(out, add_function, &(struct writer){profile, order}, profile->function_count, 128,
               threads);
  add_attribute_lines(text, "", profile->attributes);
  text_add_string(text, "...\n");
  output_drain_all(out, text);
  free(order);
}
