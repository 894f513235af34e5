/* The part of binary_open() that names PLT stubs. */
#ifndef BINARY_ELF_PLT_H
#define BINARY_ELF_PLT_H
#include "binary/binary.h"

#include <gelf.h>

struct section {
  Elf_Scn *handle;
  GElf_Shdr header;
  const char *name;
};

/* By their numbers in the file. */
typedef ARRAY(struct section) section_list;

bool elf_is_plt(const struct section *section);
/* Appends a symbol for each stub of each PLT section. The binary's other functions are known. */
void elf_plt_read(struct binary *binary, const section_list *sections, elf_symbol_list *stubs);
#endif
