/* What a profile needs to know of a binary: where its code lies, its build-id, and its functions
 * under the names that BOLT gives them. Once open, threads may share it. */
#ifndef BINARY_BINARY_H
#define BINARY_BINARY_H
#include "base/arena.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* An executable PT_LOAD. */
struct segment {
  uint64_t address, size, offset, alignment;
};

struct elf_symbol {
  uint64_t address, size;
  const char *name; /* "main", "helper/1" for a local, "puts@PLT" for a stub. */
};

/* By address. */
typedef ARRAY(struct elf_symbol) elf_symbol_list;

struct binary {
  const char *path;
  const char *build_id; /* In lower-case hex, or NULL. */
  unsigned machine;     /* EM_X86_64 and so on. */
  bool fixed;           /* It runs at its ELF addresses: neither a PIE nor a shared object. */
  bool library;         /* A shared object that names no interpreter, as a PIE would. */
  bool stripped;        /* It has no symbol table, so no `data`, and nameless `functions`. */
  bool rewritten;       /* BOLT wrote it. */
  bool bolted;          /* BOLT wrote it, with a table that leads back to the original. */
  ARRAY(struct segment) segments;
  elf_symbol_list functions, data;
  elf_symbol_list code_symbols; /* Aliases and labels too, under their names in the file. */

  struct Elf *elf;
  int fd;
  struct arena arena;
};

static inline bool binary_has_code_at(const struct binary *binary, uint64_t address) {
  for (size_t i = 0; i < binary->segments.count; i++)
    if (address - binary->segments.items[i].address < binary->segments.items[i].size)
      return true;
  return false;
}

/* The `length` bytes of code at `address`, or NULL if the file does not hold them. */
const unsigned char *binary_code(const struct binary *binary, uint64_t address, size_t length);
/* True if `hex` is the binary's build-id, in either case, or what perf makes of it: cut or padded
 * with zeros to 20 bytes. */
bool binary_has_build_id(const struct binary *binary, const char *hex, size_t length);
/* How many of the symbols start at or before `address`. */
size_t elf_symbols_up_to(const elf_symbol_list *symbols, uint64_t address);
/* The symbol that covers `address`, or NULL. */
const struct elf_symbol *elf_symbol_at(const elf_symbol_list *symbols, uint64_t address);
void elf_symbols_sort(elf_symbol_list *symbols);
#endif
