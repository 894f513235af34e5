/* What differs between the two processors in finding control flow. Private to this folder. */
#ifndef BINARY_DECODE_H
#define BINARY_DECODE_H
#include "binary/instruction.h"
#include "binary/tables.h"

bool x86_start(struct binary_tables *tables, struct error *err);

/* Each decodes the instruction in the `count` bytes that lie at `address`; false if there is none.
 */
bool x86_decode(const struct binary *binary, const unsigned char *bytes, size_t count,
                uint64_t address, struct instruction *found);
bool aarch64_decode(const unsigned char *bytes, size_t count, uint64_t address,
                    struct instruction *found);

/* If a PLT stub starts at `address`, each sets `*slot` to the GOT slot that it jumps through. They
 * return how far on the next one may start. */
unsigned x86_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot);
unsigned aarch64_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot);

/* Finds the page that an `adrp` between `start` and `address` left in the register with this
 * number. It looks back in address order, whatever the branches. */
bool aarch64_page_in(const struct binary *binary, uint64_t start, uint64_t address, unsigned number,
                     uint64_t *page);

/* An instruction with all its operands. */
struct x86_instruction {
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool x86_decode_fully(const struct binary *binary, const unsigned char *bytes, size_t count,
                      struct x86_instruction *found);

/* Where an indirect jump takes its destination from. */
struct jump_source {
  enum {
    JUMP_UNKNOWN,
    JUMP_THROUGH_POINTER,  /* One pointer at a fixed address. */
    JUMP_THROUGH_POINTERS, /* An array of them. */
    JUMP_THROUGH_DISTANCES /* An array of 32-bit distances from its own start. */
  } kind;
  uint64_t address;
  uint32_t first_instruction; /* The earliest that takes part. */
};

/* A function's instructions, for looking back from its indirect jumps. */
struct x86_code {
  const struct binary *binary;
  uint64_t address;
  const unsigned char *bytes;
  const struct instruction *instructions;
  uint32_t *written; /* For each instruction; zeroed by the caller, and filled as need be. */
  struct writer_search {
    uint32_t from, found;
  } searches[16]; /* For each general register; zero at first. */
};

struct jump_source x86_jump_source(struct x86_code *code, uint32_t jump);
#endif
