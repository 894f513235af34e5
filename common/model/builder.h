/* Makes a profile from parts that come in any order. Finishing sorts them, adds up what repeats,
 * links calls to functions and sets the weights. A builder takes either records or functions with
 * blocks. Zero is an empty builder. */
#ifndef MODEL_BUILDER_H
#define MODEL_BUILDER_H
#include "model/profile.h"

struct builder {
  struct names names; /* Symbols for records; the names of functions and callees for blocks. */
  ARRAY(struct record) records;
  ARRAY(struct function) functions;
  ARRAY(uint32_t) own_names; /* For each function. */
  ARRAY(uint32_t) owners;    /* For each name: its place in `functions` plus one, or 0. */
  struct arena arena;        /* For what the functions point to. The profile takes it over. */
  unsigned threads;          /* How many the finish may use; 0 is one. */
};

/* The number of a symbol, for a record's `from` and `to`. `name` is raw. */
static inline uint32_t builder_symbol(struct builder *builder, enum symbol_kind kind,
                                      const char *name) {
  return symbol_intern(&builder->names, kind, name);
}

/* Every call takes memory until the end, so count raw events in a sum first. */
static inline void builder_add_record(struct builder *builder, struct record record) {
  *ARRAY_PUSH(builder->records) = record;
}

/* The number for a call's `callee`. If no function gets that name, it is the unknown callee. */
uint32_t builder_callee(struct builder *builder, const char *name, size_t length);
/* Adds a function whose name is new. The caller fills in the rest, with the blocks by id. The
 * pointer holds until the next function is added. */
struct function *builder_add_function(struct builder *builder, const char *name, size_t length);
/* Sends the calls of another name to the function added last. */
void builder_add_alias(struct builder *builder, const char *name, size_t length);

/* Moves everything into `profile`, which has only its header, and leaves the builder empty. True if
 * a record's count was cut down to COUNT_MAX. */
bool builder_finish(struct builder *builder, struct profile *profile);
void builder_free(struct builder *builder);
#endif
