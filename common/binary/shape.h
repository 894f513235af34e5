/* An instruction in terms that are the same on both processors, for comparing builds. */
#ifndef BINARY_SHAPE_H
#define BINARY_SHAPE_H
#include <stdbool.h>
#include <stdint.h>

/* A condition and its opposite differ in the lowest bit alone. */
enum condition {
  CONDITION_NONE,
  CONDITION_OTHER,
  CONDITION_EQUAL,
  CONDITION_NOT_EQUAL,
  CONDITION_LESS, /* Signed, like the next three. */
  CONDITION_GREATER_OR_EQUAL,
  CONDITION_GREATER,
  CONDITION_LESS_OR_EQUAL,
  CONDITION_BELOW, /* Unsigned, like the next three. */
  CONDITION_ABOVE_OR_EQUAL,
  CONDITION_ABOVE,
  CONDITION_BELOW_OR_EQUAL,
  CONDITION_NEGATIVE,
  CONDITION_NOT_NEGATIVE,
  CONDITION_OVERFLOW,
  CONDITION_NO_OVERFLOW,
  CONDITION_PARITY,
  CONDITION_NO_PARITY,
};

enum operand_kind {
  OPERAND_REGISTER,
  OPERAND_CONSTANT, /* `value` is the constant. */
  OPERAND_MEMORY,   /* Through registers; `value` is the displacement. */
  OPERAND_STACK,   /* Through the stack pointer, or the frame pointer of a function that has one. */
  OPERAND_ADDRESS, /* Of code or data, or the memory there. It moves from build to build. */
};

struct operand {
  int64_t value; /* For OPERAND_STACK the displacement, for OPERAND_ADDRESS the address. */
  uint8_t kind;  /* An enum operand_kind. */
  uint8_t size;  /* In bytes, where the decoder tells. */
  uint8_t scale; /* Of a memory operand's index register; 0 without one. */
  /* The register, or a memory operand's base and index: 0 for none, below 128, and the same for all
   * widths of one register. */
  uint8_t reg, index;
  bool is_read, is_written;
};

enum { MOST_OPERANDS = 4 };

struct instruction_shape {
  /* Equal for equal mnemonics on one processor, whatever the encoding. The condition is left out:
   * all conditional branches share one opcode, and so do conditional moves and conditional sets. */
  uint16_t opcode;
  uint8_t condition; /* An enum condition. */
  uint8_t operand_count;
  bool is_move; /* It copies a value unchanged: a move, load, store, push or pop. */
  bool sets_flags;
  bool is_page; /* `adrp`: its address is only the page of what a later instruction names. */
  struct operand operands[MOST_OPERANDS]; /* As Intel and Arm write them. */
  /* What it calls or refers to outside its function; they live as long as the binary. A slot of
   * the GOT stands for the symbol that fills it. */
  const char *symbol; /* BOLT's name, or NULL. */
  const char *string; /* The text at the address, or NULL. */
};
#endif
