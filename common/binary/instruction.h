/* Recognises the few x86-64 and AArch64 instructions that need no disassembler, at addresses where
 * one is known to start. On other machines it recognises none. */
#ifndef BINARY_INSTRUCTION_H
#define BINARY_INSTRUCTION_H
#include "binary/binary.h"

bool instruction_is_return(const struct binary *binary, uint64_t address);
/* The length of the conditional branch at `address`, or 0 if it is none. */
unsigned instruction_conditional_length(const struct binary *binary, uint64_t address);
/* If a PLT stub starts at `address`, sets `*slot` to the GOT slot that it jumps through. Returns
 * how far on the next one may start. */
unsigned instruction_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot);
#endif
