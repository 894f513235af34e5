/* What binary_open() has read for the other files of this folder. Private to them. */
#ifndef BINARY_TABLES_H
#define BINARY_TABLES_H
#include "base/index.h"
#include "binary/binary.h"
#include "binary/by_address.h"
#include "binary/libraries.h"

#include <gelf.h>

struct section {
  Elf_Scn *handle;
  GElf_Shdr header;
  const char *name;
  const unsigned char *bytes; /* All `header.sh_size` of them, or NULL if the file has none. */
};

struct function_name {
  const char *name;
  uint64_t address;
};

/* A place inside a function, at which a block must start. */
struct label {
  uint64_t address;
  uint64_t
      pointer; /* The address of the data that points there; 0 if BOLT makes it an entry point. */
};

/* Bytes that look like a jump into the middle of another function. */
struct far_jump {
  uint64_t target, source;
};

/* Data among AArch64 code. */
struct island {
  uint64_t address, end;
};

/* An FDE: the unwind information of one function. */
struct unwind_entry {
  uint64_t address, size;
  uint64_t lsda; /* The address of its exception table, or 0. */
};

struct binary_tables {
  struct libraries call;
  ZydisDecoder quick_decoder, full_decoder;

  ARRAY(struct section) sections;       /* By their numbers in the file. */
  ARRAY(const struct section *) loaded; /* Those in memory at run time, by address. */
  ARRAY(struct function_name) names;
  struct index name_index;

  /* These are sorted by their first member, for first_from(). */
  ARRAY(struct label) labels;
  ARRAY(struct far_jump) far_jumps;
  ARRAY(struct island) islands;
  ARRAY(struct unwind_entry) unwind_entries;
  ARRAY(uint64_t) relative_data; /* Where data holds a distance to code, by the relocations. */
  elf_symbol_list slots;         /* Of the GOT, under the names of the symbols that fill them. */

  bool has_relocations;          /* It was linked with -q, so BOLT works in relocation mode. */
  _Atomic(struct cfg *) *graphs; /* For each function, once decoded. */
};

/* Each of these may return NULL. */
const struct section *binary_section_at(const struct binary *binary, uint64_t address);
const struct section *binary_section_named(const struct binary *binary, const char *name);
const struct section *binary_section_of_type(const struct binary *binary, unsigned type);
/* The bytes from `address` to the end of its section; `*count` says how many. */
const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t *count);
const struct unwind_entry *binary_unwind_entry(const struct binary *binary, uint64_t address);
/* Makes `name`, which must live as long as the binary, find the function at `address`. */
void binary_add_name(struct binary *binary, const char *name, uint64_t address);
#endif
