/* The counts of a YAML profile in the form that adds up quickly: each function is one flat array
 * of items. A document decodes into a set, and a sum (sum/block_sum.h) is one too. */
#ifndef SUM_BLOCK_SET_H
#define SUM_BLOCK_SET_H
#include "base/names.h"
#include "model/schema.h"
#include "sum/counter.h"
#include "sum/probes.h"

/* In the order that they sort within a block, and numbered like the schema's levels. */
enum item_kind { ITEM_TOP, ITEM_HEADER, ITEM_FUNCTION, ITEM_BLOCK, ITEM_CALL, ITEM_SUCCESSOR };
_Static_assert((int)ITEM_SUCCESSOR == LEVEL_SUCCESSOR, "an item's kind is its level");

/* The two counts of a function (exec, extern), a block (exec, events), a call or a successor (cnt,
 * mis); or, if `key` is set, one more key of that same thing. */
struct item {
  uint64_t rank;   /* From item_rank(). */
  uint64_t site;   /* A call's offset and `disc`, from item_site(). A block's hash. */
  uint32_t target; /* A successor's block; a call's function in the set, or NO_FUNCTION; `insns`. */
  uint32_t key;    /* 0, or from item_key(). */
  union {
    uint64_t counts[2]; /* A summed key has its value in the first. */
    const char *value;  /* Of any other key: YAML in flow style. */
  };
};

static inline uint64_t item_rank(enum item_kind kind, uint32_t block) {
  return (uint64_t)block << 3 | kind;
}

static inline enum item_kind item_kind(const struct item *item) {
  return (enum item_kind)(item->rank & 7);
}

static inline uint32_t item_block(const struct item *item) {
  return (uint32_t)(item->rank >> 3);
}

static inline uint64_t item_site(uint32_t offset, uint32_t disc) {
  return (uint64_t)offset << 32 | disc;
}

/* `name` is a number from the set's `keys`. */
static inline uint32_t item_key(uint32_t name, bool summed) {
  return (name + 1) << 1 | summed;
}

static inline uint32_t item_key_name(const struct item *item) {
  return (item->key >> 1) - 1;
}

static inline bool item_is_block(const struct item *item) {
  return item_kind(item) == ITEM_BLOCK && !item->key;
}

static inline bool item_has_counts(const struct item *item) {
  return item->key == 0 || (item->key & 1);
}

/* True if `counts[samples]` is part of its function's weight. */
static inline bool item_has_weight(const struct item *item, bool samples) {
  return item->key == 0 && (samples ? item_kind(item) == ITEM_BLOCK : item_kind(item) > ITEM_BLOCK);
}

/* Orders by identity, with a thing's further keys right after it. */
static inline int item_compare(const void *left, const void *right) {
  const struct item *a = left, *b = right;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  if (item_kind(a) > ITEM_BLOCK) {
    if (a->site != b->site)
      return a->site < b->site ? -1 : 1;
    if (a->target != b->target)
      return a->target < b->target ? -1 : 1;
  }
  return COMPARE(a->key, b->key);
}

/* One function, with all its blocks, calls and successors as items. */
struct flat_function {
  struct name name; /* Without "(*N)". */
  uint32_t fid, nblocks;
  uint64_t hash;
  const char *source; /* The file, and the line in it, that gave the hash. */
  uint64_t line;
  struct item *items;
  size_t item_count;
  bool owns_items;  /* In a sum: they are an allocation of their own. */
  fine_count *fine; /* In a sum with fractional weights: two for each item. */
};

/* The fine pair of an item's counter, or NULL. */
static inline fine_count *flat_function_fine(const struct flat_function *flat, size_t item) {
  return flat->fine ? &flat->fine[2 * item] : NULL;
}

/* PLT stubs are written without their code; that fits any. */
static inline bool flat_function_has_code(const struct flat_function *flat) {
  return flat->hash != 0 || flat->nblocks != 0;
}

struct key_use {
  const char *source; /* Where an unknown key was seen; NULL for a known one. */
  uint64_t line;
  bool disputed; /* Inputs gave different values. */
};

/* Zero is an empty set. */
struct block_set {
  ARRAY(struct flat_function) functions;
  ARRAY(struct item) items;      /* Where a file's functions have theirs, if not in the arena. */
  struct flat_function document; /* Holds the further keys of the top level and the header. */
  struct names keys;
  ARRAY(struct key_use) key_uses;
  struct probe_table probe_table;
  const char *probe_form_sources[2]; /* A file that shows the second form, and one the third. */
  bool fids_vary;                    /* One name came with two fids. */
  struct arena arena;
  unsigned threads; /* How many may work on it at once; 0 is one. */
};

static inline bool item_is_key(const struct block_set *set, const struct item *item,
                               enum item_kind kind, enum key key) {
  return item->key && item_kind(item) == kind &&
         strcmp(names_text(&set->keys, item_key_name(item)), schema[key].name) == 0;
}

/* The number of a key's name, which is new if need be. */
uint32_t block_set_key(struct block_set *set, const char *name, size_t length);
/* Notes that the key is unknown, and was seen at this place. */
void block_set_note_unknown(struct block_set *set, uint32_t key, const char *source, uint64_t line);
/* Adds all that `from` knows beyond its functions and items. If `keys` is given, it receives the
 * new number of each of `from`'s keys. */
void block_set_add_notes(struct block_set *into, const struct block_set *from, uint32_t *keys);
/* The function's weight, as profile_measure() would give it. */
uint64_t flat_function_weight(const struct flat_function *flat, bool samples);
uint64_t block_set_weight(const struct block_set *set, bool samples);
void block_set_free(struct block_set *set);
#endif
