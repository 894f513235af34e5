/* What control flow needs to know of one instruction, on either processor. */
#ifndef BINARY_INSTRUCTION_H
#define BINARY_INSTRUCTION_H
#include <stdbool.h>
#include <stdint.h>

enum instruction_kind {
  INSTRUCTION_PLAIN,
  INSTRUCTION_NOP,
  INSTRUCTION_CALL,
  INSTRUCTION_JUMP,
  INSTRUCTION_BRANCH, /* Conditional. */
  INSTRUCTION_RETURN,
  INSTRUCTION_TRAP, /* It ends its block and has no successor. */
};

struct instruction {
  /* The address that a direct call, jump or branch goes to. For any other instruction, the address
   * that it names relative to itself, as a constant or as its jump table; or 0. */
  uint64_t target;
  uint32_t offset; /* In its function. */
  uint8_t length;
  uint8_t kind;          /* An enum instruction_kind. */
  bool is_indirect : 1;  /* A call or jump through a register or memory. */
  bool is_tail_call : 1; /* A jump or branch that leaves the function. */
  bool has_jump_table : 1;
  bool is_prefix : 1;      /* x86's `lock`, which LLVM takes for an instruction of its own. */
  bool is_negated : 1;     /* A branch such as `jne`, which BOLT sees as the opposite of `je`. */
  bool is_epilogue : 1;    /* It takes the frame down, as `pop` does. */
  bool is_unsupported : 1; /* BOLT skips a function that has it. */
  bool is_absolute : 1;    /* `target` is a constant, which may only look like an address. */
};

/* True if a profile counts it as a call: calls and tail calls, conditional ones too. */
static inline bool instruction_is_call(const struct instruction *instruction) {
  return instruction->kind == INSTRUCTION_CALL || instruction->is_tail_call;
}

/* True for a call, jump or branch whose `target` is where it goes. */
static inline bool instruction_is_direct(const struct instruction *instruction) {
  return instruction->kind >= INSTRUCTION_CALL && instruction->kind <= INSTRUCTION_BRANCH &&
         !instruction->is_indirect;
}

static inline bool instruction_ends_block(const struct instruction *instruction) {
  return instruction->kind >= INSTRUCTION_JUMP;
}
#endif
