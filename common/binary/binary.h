/* What a profile needs to know of a binary: where its code lies, its build-id, and its functions
 * under the names that BOLT gives them. Once open, threads may share it. */
#ifndef BINARY_BINARY_H
#define BINARY_BINARY_H
#include "base/arena.h"
#include "model/profile.h"

/* An executable PT_LOAD. */
struct segment {
  uint64_t address, size, offset, alignment;
};

/* A function or a piece of data. */
struct elf_symbol {
  uint64_t address;
  uint64_t size;    /* A function's includes the padding after it. */
  const char *name; /* "main", "helper/1" for a local, "puts@PLT" for a stub. */

  /* The rest is for functions. */
  const char *name_with_file; /* A local's other name, "helper/file.c/1", or NULL. */
  uint32_t code_size;         /* Without the padding: BOLT's `Size`. */
  bool is_stub;               /* In a PLT. BOLT builds no graph for it. */
  bool is_fragment; /* Such as "f.cold/1": code that the compiler moved out of `parent`. */
  uint32_t parent;  /* For a fragment, an index into the functions; else NO_FUNCTION. */
  /* A function and its fragments form a ring. Without fragments this is its own index. */
  uint32_t next_fragment;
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

  struct binary_tables *tables; /* Private to this folder. */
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

/* The function or data that covers `address`, or NULL. */
const struct elf_symbol *binary_symbol_at(const struct binary *binary, uint64_t address);
/* The index of the function that covers `address`, or NO_FUNCTION. */
uint32_t binary_function_at(const struct binary *binary, uint64_t address);
/* The parent of a fragment, and any other function itself. */
static inline uint32_t binary_whole_function(const struct binary *binary, uint32_t function) {
  const struct elf_symbol *symbol = &binary->functions.items[function];
  return symbol->is_fragment ? symbol->parent : function;
}
/* The index of the function that has this raw name, or NO_FUNCTION. Every name that BOLT accepts
 * counts: aliases, and both "helper/1" and "helper/file.c/1". */
uint32_t binary_find_function(const struct binary *binary, const char *name);
/* The printable, NUL-terminated text that read-only data holds at `address`, or NULL. */
const char *binary_string_at(const struct binary *binary, uint64_t address);
#endif
