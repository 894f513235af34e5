/* The part of binary_open() that finds functions and data under BOLT's names. */
#ifndef BINARY_ELF_SYMBOLS_H
#define BINARY_ELF_SYMBOLS_H
#include "binary/binary.h"

/* Sets `functions`, `data`, `stripped` and `bolted`. False if the file is damaged. */
bool elf_symbols_read(struct binary *binary);
#endif
