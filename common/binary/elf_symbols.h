/* The part of opening a binary that finds functions and data under BOLT's names. */
#ifndef BINARY_ELF_SYMBOLS_H
#define BINARY_ELF_SYMBOLS_H
#include "binary/binary.h"

/* Sets `functions`, `data` and `stripped`, and the tables' `names` and `islands`; adds the `labels`
 * that symbols make. The unwind entries are known. False if the file is damaged. */
bool elf_symbols_read(struct binary *binary);
#endif
