/* The part of opening a binary that reads relocations. */
#ifndef BINARY_ELF_RELOCATIONS_H
#define BINARY_ELF_RELOCATIONS_H
#include "binary/tables.h"

bool elf_is_plt(const struct section *section);
/* Sets the tables' `slots`, and appends a symbol for each stub of each PLT section. The binary's
 * other functions are known. */
void elf_plt_read(struct binary *binary, elf_symbol_list *stubs);
/* Sets `has_relocations` and `relative_data`, and adds the `labels` that data points to. */
void elf_relocations_read(struct binary *binary);
#endif
