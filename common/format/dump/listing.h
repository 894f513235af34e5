/* Writes one function dump again without its noise, and notes on the way what each block does. */
#ifndef FORMAT_DUMP_LISTING_H
#define FORMAT_DUMP_LISTING_H
#include "format/dump/graph.h"
#include "model/listing.h"

struct dump_call {
  uint32_t offset;
  struct line callee; /* Empty if unknown. */
  uint64_t count, mispredictions;
};

struct dump_code {
  uint32_t offset, last_offset, instructions;
  uint64_t mnemonics; /* A set, as a Bloom filter. */
  uint64_t hash;      /* Of the instructions, apart from labels. */
  struct line last_operand;
  uint32_t first_call, call_count;
};

/* Zero is empty. It serves many functions in turn. */
struct dump_listing {
  struct text text;
  uint64_t hash;                /* Of the text, apart from its counts. */
  ARRAY(struct dump_code) code; /* For each of the graph's blocks. */
  ARRAY(struct dump_call) calls;
  ARRAY(struct listing_instruction) instructions;
};

/* `arena` gets the source lines. On failure, `err` has "FILE:LINE: reason". */
bool dump_listing_write(struct dump_listing *listing, const struct dump_lines *lines,
                        const struct dump_graph *graph, struct arena *arena, const char *file,
                        struct error *err);
void dump_listing_free(struct dump_listing *listing);
#endif
