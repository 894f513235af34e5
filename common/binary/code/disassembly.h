/* The step before a graph: a function's instructions, and the places where its blocks must start.
 * Private to this folder. */
#ifndef BINARY_DISASSEMBLY_H
#define BINARY_DISASSEMBLY_H
#include "binary/code/decode.h"
#include "binary/unwind.h"

#define NO_INSTRUCTION UINT32_MAX

/* What is known of an instruction from elsewhere. Each of them starts a block. */
enum { MARK_LABEL = 1, MARK_ENTRY = 2 };

/* An indirect jump whose destination comes from memory at a known address. */
struct known_jump {
  uint32_t instruction;
  struct jump_source source;
  uint32_t first_target, target_count; /* Of a jump table: a run of the disassembly's `targets`. */
};

struct disassembly {
  const struct binary *binary;
  uint32_t function;
  uint64_t address;
  uint32_t size;
  const unsigned char *bytes;

  ARRAY(struct instruction) instructions;
  uint8_t *marks;                 /* For each instruction. */
  ARRAY(struct known_jump) jumps; /* By instruction. */
  ARRAY(uint32_t) targets;        /* Instructions; those of one table are distinct and in order. */
  call_site_list call_sites;
  bool is_simple, is_skipped;
  char problem[64]; /* Empty unless it cannot be decoded. */
};

/* Decodes the instruction in the `count` bytes that lie at `address`; false if there is none. */
static inline bool decode(const struct binary *binary, const unsigned char *bytes, size_t count,
                          uint64_t address, struct instruction *found) {
  if (binary->machine == EM_X86_64)
    return x86_decode(binary, bytes, count, address, found);
  return binary->machine == EM_AARCH64 && aarch64_decode(bytes, count, address, found);
}

/* The index of the last instruction that starts at or before `offset`, or NO_INSTRUCTION. */
uint32_t instruction_before(const struct instruction *instructions, size_t count, uint64_t offset);

/* Fills in the instructions alone, with nothing marked. */
void disassemble(const struct binary *binary, uint32_t function, struct disassembly *code);
void disassembly_free(struct disassembly *code);

static inline bool disassembly_contains(const struct disassembly *code, uint64_t address) {
  return address - code->address < code->size;
}

/* The index of the instruction at `address`, or NO_INSTRUCTION. */
uint32_t disassembly_find(const struct disassembly *code, uint64_t address);
/* Marks the instruction at `address`. If none starts there, the function has a problem. */
void disassembly_mark(struct disassembly *code, uint64_t address, unsigned mark);

/* A function and its fragments. They jump into each other, so they are decoded together. */
struct family {
  struct disassembly *items;
  size_t count, capacity;
  /* A jump table or an exception leads from one into another, so BOLT optimises none of them. */
  bool is_entangled;
  bool may_overrun; /* Whether jump tables are read on into the next function's. */
  bool has_overrun; /* One was, or would have been. */
};

/* The member that holds `address`, or NULL. */
struct disassembly *family_member_at(const struct family *members, uint64_t address);
/* Marks what branches, symbols, exception tables and other functions refer to. */
void family_mark_references(struct family *members);
#endif
