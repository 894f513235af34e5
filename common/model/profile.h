/* One profile of any format: what loading gives, and what writers and reports take.
 *
 * Its order is canonical, so equal profiles have equal arrays whatever the order of their files.
 * fdata counts sit in `records`, under byte offsets; YAML and dump counts sit in `blocks`, under
 * block ids. One does not convert into the other. No count of a file is above COUNT_MAX. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H
#include "base/arena.h"
#include "model/header.h"
#include "model/symbol_name.h"

/* In place of a function's index: the unknown callee, or code outside the binary. */
#define NO_FUNCTION UINT32_MAX

/* A YAML key that is carried, not counted: a pseudo probe key or an unknown one. */
struct attribute {
  const struct attribute *next;
  const char *key;
  const char *value; /* One line of YAML in flow style. */
};

struct successor {
  uint32_t target; /* A block id. It need not be listed, nor lie below `nblocks`. */
  uint64_t count, mispredictions;
  const struct attribute *attributes;
};

/* The order of a block's successors. */
static inline int successor_compare(const void *a, const void *b) {
  return COMPARE(((const struct successor *)a)->target, ((const struct successor *)b)->target);
}

struct call {
  uint32_t offset; /* From the start of the block. An indirect call has several at one offset. */
  uint32_t callee; /* An index into the profile's functions, or NO_FUNCTION. */
  uint32_t disc;   /* Which entry point of the callee. */
  uint64_t count, mispredictions;
  const struct attribute *attributes;
};

/* The order of a block's calls. */
static inline int call_compare(const void *left, const void *right) {
  const struct call *a = left, *b = right;
  if (a->offset != b->offset)
    return COMPARE(a->offset, b->offset);
  return a->callee != b->callee ? COMPARE(a->callee, b->callee) : COMPARE(a->disc, b->disc);
}

struct block {
  uint32_t id, instructions;
  uint64_t hash; /* 0 if unknown. */
  uint64_t exec; /* Entries from outside the function's own edges; not the block's count. */
  uint64_t samples;
  struct successor *successors; /* By target. */
  struct call *calls;           /* By offset, callee and `disc`. */
  uint32_t successor_count, call_count;
  const struct attribute *attributes;
};

struct symbol {
  const char *spelling; /* As in the file, with its escapes. */
  uint32_t length;
  enum symbol_kind kind;
  uint32_t function; /* For SYMBOL_CODE; otherwise NO_FUNCTION. */
};

/* One line of fdata. A sample has `to` equal to `from`, and a `to_offset` of 0. */
struct record {
  uint32_t from, to; /* Indices into the profile's symbols. */
  uint64_t from_offset, to_offset;
  uint64_t count, mispredictions;
};

/* An edge of the call graph, seen from one of its ends. */
struct arc {
  uint32_t function;
  uint64_t count;
};

struct function {
  const char *name;      /* Raw: not demangled, without fdata escapes and without "(*N)". */
  uint64_t exec_count;   /* The execution count: YAML's `exec`. */
  uint64_t extern_count; /* The part of it that came from outside: YAML's `extern`. */
  uint64_t weight;       /* The branches and calls that leave its instructions, or its samples. */

  /* YAML and dumps. */
  uint32_t fid, nblocks; /* `nblocks`: all blocks, listed or not. */
  uint64_t hash;         /* 0 if unknown. */
  struct block *blocks;  /* By id. */
  uint32_t block_count;
  const struct attribute *attributes;

  /* fdata: the branches or samples that start here; a run of the profile's records. */
  struct record *records;
  size_t record_count;

  /* By function, known ones only. Empty until call_graph_build(). */
  struct arc *callees, *callers;
  uint32_t callee_count, caller_count;

  const struct listing *listing; /* Dumps: the instructions, as model/listing.h has them. */
};

struct profile {
  struct header header;
  struct function *functions; /* By name, bytewise. In fdata, those only called are here too. */
  uint32_t function_count;
  uint64_t weight; /* Of all functions. */

  struct symbol *symbols; /* By kind and spelling. */
  uint32_t symbol_count;
  struct record *records; /* By source, then target; so memory records come last. */
  size_t record_count;

  struct trace *traces; /* Pre-aggregated text, as model/trace.h has it. */
  size_t trace_count;

  const struct attribute *attributes, *header_attributes; /* YAML's top level and header. */
  struct arena arena; /* Owns everything that the profile points to, but for the header. */
};

struct profile *profile_new(void);
/* Takes NULL too. */
void profile_free(struct profile *profile);

/* The function's index, or NO_FUNCTION. */
uint32_t profile_find(const struct profile *profile, const char *name);
/* The function that an fdata symbol names, in a memory record too; or NO_FUNCTION. */
uint32_t profile_symbol_function(const struct profile *profile, uint32_t symbol);
/* The listed block with this id, or NULL. */
struct block *function_find_block(const struct function *function, uint32_t id);
/* True for LOCATION_BLOCK. */
bool profile_has_blocks(const struct profile *profile);

/* True if the record enters its target at the start, as a call or a tail call does. BOLT counts a
 * loop back to the first byte so too. The target may lie outside the binary. */
static inline bool record_is_call(const struct profile *profile, const struct record *record) {
  return record->to_offset == 0 && !profile->header.samples &&
         profile->symbols[record->to].kind < SYMBOL_ADDRESS;
}

/* The function that the record calls, or NO_FUNCTION. */
static inline uint32_t record_callee(const struct profile *profile, const struct record *record) {
  return record_is_call(profile, record) ? profile->symbols[record->to].function : NO_FUNCTION;
}

/* Points each call at `functions[callee]`, and restores the order of the block's calls and
 * successors, folding those that have become equal. */
void block_link(struct block *block, const uint32_t *functions);
/* Keeps the functions marked in `kept`, in a profile of blocks. Calls to the others go to the
 * unknown callee. */
void profile_trim_functions(struct profile *profile, const bool *kept);
/* After an edit of the counts: sets the weights again, and for records the execution counts and
 * each function's run of them. It leaves all else alone. model/builder.h makes a new profile. */
void profile_measure(struct profile *profile);
#endif
