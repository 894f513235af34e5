/* A value that is carried whole: that of a probe key or an unknown key. It is gathered from tokens
 * into a tree, and written out in one canonical spelling, so that equal values have equal text. */
#ifndef FORMAT_YAML_VALUE_H
#define FORMAT_YAML_VALUE_H
#include "format/lint_log.h"
#include "format/yaml/tokens.h"
#include "sum/block_set.h"

struct node {
  enum token_type type; /* A scalar, a map or a list. */
  bool plain;
  uint64_t line;
  const char *name, *text, *tag;
  struct node *children, *next;
};

/* Zero is idle. */
struct value_builder {
  struct node *root;
  struct node **tails[YAML_DEEPEST + 1];
  size_t depth;
  struct arena arena;
};

/* Adds a token, with `scalar` as its text. The value is complete when `depth` is 0 again, and
 * lasts until the next one starts. False if it has grown past the limit. */
bool value_add_token(struct value_builder *builder, const struct token *token, struct hole scalar,
                     uint64_t line);
void value_builder_free(struct value_builder *builder);

/* The child of a map with this key, or NULL. */
const struct node *node_find(const struct node *map, enum key key);
bool node_is_null(const struct node *node);

/* A bit for each of a level's keys. No two keys of one level share a bit, if the schema keeps the
 * levels in order and gives none more than 32 keys. */
#define LEVEL_OF_KEY(name, level, ...) LEVEL_##level) && (LEVEL_##level <=
#define COUNT_KEY(name, level, ...) +((uint64_t)1 << 6 * LEVEL_##level)
_Static_assert((LEVEL_TOP <= SCHEMA(LEVEL_OF_KEY) LEVEL_COUNT), "the levels are in order");
_Static_assert(LEVEL_COUNT <= 10 && !((0 SCHEMA(COUNT_KEY)) & 0x820820820820820U),
               "each level's six bits of this sum count fewer than 32 keys");

static inline uint32_t key_bit(enum key key) {
  return 1U << (key % 32);
}

/* Each of these reports faults to `log`, and returns false if the reader must stop. */
struct value_writer {
  struct text out;
  struct lint_log *log;
  struct block_set *set; /* Takes note of unknown keys. */
  struct error *err;
};

/* Notes an unknown key for the warning, and returns its number in the set. */
uint32_t value_note_unknown(struct value_writer *writer, const struct node *node, enum level level);
bool value_write_unknown(struct value_writer *writer, struct node *node);
/* Checks the value against the schema, too. */
bool value_write_known(struct value_writer *writer, struct node *node, enum key key);
/* Writes an inline tree as sum/probes.h holds it. */
bool value_write_tree(struct value_writer *writer, struct node *node);
/* Notes a scalar that we accept for `key` and LLVM does not: no string, "fAlse" or "nUll". */
void value_note_spelling(struct value_writer *writer, const struct node *node, enum key key);
/* Reports that `found` is not what `key`, or an element of its list, should be. */
bool value_refuse(struct value_writer *writer, const struct node *found, enum key key,
                  bool element);
/* Reports a key that stands twice in a map, or each required one whose key_bit() is not `seen`. */
bool value_refuse_repeat(struct value_writer *writer, const char *name, uint64_t line);
bool value_refuse_absences(struct value_writer *writer, enum level level, uint32_t seen,
                           uint64_t line);
#endif
