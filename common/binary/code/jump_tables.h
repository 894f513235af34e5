/* Finds where a function's indirect jumps go. Private to this folder. */
#ifndef BINARY_JUMP_TABLES_H
#define BINARY_JUMP_TABLES_H
#include "binary/code/disassembly.h"

/* Sets each member's `jumps` and `targets`, and marks the entries of its tables. Like BOLT, it
 * follows none on AArch64. */
void family_find_jump_tables(struct family *members);
#endif
