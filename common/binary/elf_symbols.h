/* The parts of binary_open() that find names. Private to format/elf*. */
#ifndef BINARY_ELF_SYMBOLS_H
#define BINARY_ELF_SYMBOLS_H
#include "binary/elf.h"

#include <gelf.h>

struct section {
  Elf_Scn *handle;
  GElf_Shdr header;
  const char *name;
};

/* By their numbers in the file. */
typedef ARRAY(struct section) section_list;

/* Sets `functions`, `data`, `stripped` and `bolted`. False if the file is damaged. */
bool elf_symbols_read(struct binary *binary);
void elf_symbols_sort(elf_symbol_list *symbols);

bool elf_is_plt(const struct section *section);
/* Appends a symbol for each stub of each PLT section. The binary's other functions are known. */
void elf_plt_read(struct binary *binary, const section_list *sections, elf_symbol_list *stubs);
#endif
