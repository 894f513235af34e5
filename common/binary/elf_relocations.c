/* Relocations tell two things that symbols do not. A PLT stub jumps through a slot of the GOT, and
 * takes its name from the relocation that fills the slot. And data that points into the middle of a
 * function, as the table of a computed `goto` does, makes BOLT start a block there. */
#include "binary/elf_relocations.h"

#include "binary/code/decode.h"

/* The two processors' numbers for the same kinds of relocation. */
struct relocation_types {
  uint32_t absolute, distance, relative, indirect, slot, jump_slot;
};

static struct relocation_types types_of(const struct binary *binary) {
  if (binary->machine == EM_X86_64)
    return (struct relocation_types){R_X86_64_64,        R_X86_64_PC32,     R_X86_64_RELATIVE,
                                     R_X86_64_IRELATIVE, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT};
  return (struct relocation_types){R_AARCH64_ABS64,     R_AARCH64_PREL32,   R_AARCH64_RELATIVE,
                                   R_AARCH64_IRELATIVE, R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT};
}

/* Copies out a table's entry. Only little-endian 64-bit files get this far. */
static bool read_entry(const struct section *table, size_t index, void *entry, size_t size) {
  if (!table->bytes || index >= table->header.sh_size / size)
    return false;
  memcpy(entry, table->bytes + index * size, size);
  return true;
}

static const struct section *section_numbered(const struct binary *binary, size_t number) {
  return &binary->tables->sections.items[number < binary->tables->sections.count ? number : 0];
}

static bool read_symbol(const struct binary *binary, const struct section *table,
                        const Elf64_Rela *relocation, Elf64_Sym *symbol) {
  size_t number = ELF64_R_SYM(relocation->r_info);
  return number != 0 && read_entry(section_numbered(binary, table->header.sh_link), number, symbol,
                                   sizeof *symbol);
}

bool elf_is_plt(const struct section *section) {
  static const char *const names[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
  if (!(section->header.sh_flags & SHF_EXECINSTR) || strncmp(section->name, ".text", 5) == 0)
    return false;
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcmp(section->name, names[i]) == 0)
      return true;
  return false;
}

static const char *slot_name(const struct binary *binary, const struct section *table,
                             const Elf64_Rela *relocation) {
  if (ELF64_R_SYM(relocation->r_info) == 0) {
    const struct elf_symbol *own = binary_symbol_at(binary, (uint64_t)relocation->r_addend);
    return own ? own->name : NULL;
  }
  Elf64_Sym symbol;
  if (!read_symbol(binary, table, relocation, &symbol))
    return NULL;
  /* A function of the binary itself goes by its first name, whichever alias was called. */
  const struct elf_symbol *own = elf_symbol_at(&binary->functions, symbol.st_value);
  if (symbol.st_shndx != SHN_UNDEF && own && own->address == symbol.st_value)
    return own->name;
  size_t strings = section_numbered(binary, table->header.sh_link)->header.sh_link;
  return elf_strptr(binary->elf, strings, symbol.st_name);
}

static void read_slots(struct binary *binary) {
  struct binary_tables *tables = binary->tables;
  struct relocation_types types = types_of(binary);
  const struct section *got = binary_section_named(binary, ".got");
  /* BOLT finds .rela.plt only through the dynamic section, which a static program lacks. */
  const struct section *unseen = binary_section_of_type(binary, SHT_DYNAMIC)
                                     ? NULL
                                     : binary_section_named(binary, ".rela.plt");
  for (size_t s = 0; s < tables->sections.count; s++) {
    const struct section *table = &tables->sections.items[s];
    if (table->header.sh_type != SHT_RELA || !(table->header.sh_flags & SHF_ALLOC) ||
        table == unseen)
      continue;
    Elf64_Rela relocation;
    for (size_t i = 0; read_entry(table, i, &relocation, sizeof relocation); i++) {
      uint32_t type = ELF64_R_TYPE(relocation.r_info);
      bool fills_slot = type == types.slot || type == types.jump_slot || type == types.indirect ||
                        (type == types.relative && got &&
                         relocation.r_offset - got->header.sh_addr < got->header.sh_size);
      const char *name = fills_slot ? slot_name(binary, table, &relocation) : NULL;
      if (name)
        *ARRAY_PUSH(tables->slots) = (struct elf_symbol){relocation.r_offset, 1, name};
    }
  }
  SORT_BY_ADDRESS(tables->slots);
}

static void add_stub(struct binary *binary, elf_symbol_list *stubs, uint64_t address, uint64_t end,
                     const char *first, const char *second) {
  char *name = arena_allocate(&binary->arena, strlen(first) + strlen(second) + 1, 1);
  stpcpy(stpcpy(name, first), second);
  *ARRAY_PUSH(*stubs) = (struct elf_symbol){address, end - address, name, .is_stub = true};
}

/* A stub reaches to the next one. What comes before the first is one function too. */
static void read_stubs(struct binary *binary, const struct section *plt, elf_symbol_list *stubs) {
  uint64_t start = plt->header.sh_addr, end = start + plt->header.sh_size;
  add_stub(binary, stubs, start, end, "__BOLT_PSEUDO_", plt->name);
  /* perf2bolt uses this name even where we find a stub at the start. */
  binary_add_name(binary, stubs->items[stubs->count - 1].name, start);
  for (uint64_t at = start; at < end && binary_code(binary, at, 1);) {
    uint64_t slot_address = 0, length = 16;
    if (binary->machine == EM_X86_64)
      length = x86_plt_stub(binary, at, &slot_address);
    else if (binary->machine == EM_AARCH64)
      length = aarch64_plt_stub(binary, at, &slot_address);
    const struct elf_symbol *slot = elf_symbol_at(&binary->tables->slots, slot_address);
    if (slot) {
      struct elf_symbol *last = &stubs->items[stubs->count - 1];
      last->size = at - last->address;
      stubs->count -= last->size == 0;
      add_stub(binary, stubs, at, end, slot->name, "@PLT");
    }
    at += length;
  }
}

void elf_plt_read(struct binary *binary, elf_symbol_list *stubs) {
  read_slots(binary);
  for (size_t i = 0; i < binary->tables->sections.count; i++) {
    const struct section *section = &binary->tables->sections.items[i];
    if (elf_is_plt(section) && section->bytes)
      read_stubs(binary, section, stubs);
  }
}

/* What a dynamic relocation points to becomes an entry point, and so has no `pointer`. */
static void add_label(struct binary *binary, uint64_t address, uint64_t pointer) {
  if (!binary_has_code_at(binary, address))
    return;
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  if (function && function->address != address)
    *ARRAY_PUSH(binary->tables->labels) = (struct label){address, pointer};
}

static void read_data_relocations(struct binary *binary, const struct section *table) {
  struct relocation_types types = types_of(binary);
  Elf64_Rela relocation;
  Elf64_Sym symbol;
  for (size_t i = 0; read_entry(table, i, &relocation, sizeof relocation); i++) {
    uint32_t type = ELF64_R_TYPE(relocation.r_info);
    /* On x86-64 a distance may be from its table's start, so its relocation names no true place. */
    if (type == types.distance && binary->machine == EM_X86_64)
      *ARRAY_PUSH(binary->tables->relative_data) = relocation.r_offset;
    else if (type == types.relative)
      add_label(binary, (uint64_t)relocation.r_addend, 0);
    else if ((type == types.absolute || type == types.distance) && relocation.r_addend != 0 &&
             read_symbol(binary, table, &relocation, &symbol))
      add_label(binary, symbol.st_value + (uint64_t)relocation.r_addend, relocation.r_offset);
  }
}

/* Packed relative relocations: an even word is an address, and an odd one is a bit map of the 63
 * words after those already covered. */
static void read_packed_relocations(struct binary *binary, const struct section *table) {
  uint64_t entry, next = 0;
  for (size_t i = 0; read_entry(table, i, &entry, sizeof entry); i++) {
    uint64_t pointer = entry & 1 ? next : entry;
    next = pointer + (entry & 1 ? 63 : 1) * sizeof entry;
    for (uint64_t bits = entry & 1 ? entry >> 1 : 1; bits; bits >>= 1, pointer += sizeof entry) {
      size_t count;
      uint64_t address;
      const unsigned char *bytes = bits & 1 ? binary_bytes(binary, pointer, &count) : NULL;
      if (bytes && count >= sizeof address) {
        memcpy(&address, bytes, sizeof address);
        add_label(binary, address, 0);
      }
    }
  }
}

/* BOLT reads the unwind and exception tables by their content, and ignores their relocations. */
static bool is_plain_data(const struct section *section) {
  return (section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
         strcmp(section->name, ".eh_frame") != 0 && strcmp(section->name, ".gcc_except_table") != 0;
}

void elf_relocations_read(struct binary *binary) {
  struct binary_tables *tables = binary->tables;
  tables->has_relocations = binary_section_named(binary, ".rela.text");
  for (size_t s = 0; s < tables->sections.count; s++) {
    const struct section *table = &tables->sections.items[s];
    if (table->header.sh_type == SHT_RELR)
      read_packed_relocations(binary, table);
    else if (table->header.sh_type == SHT_RELA &&
             ((table->header.sh_flags & SHF_ALLOC) ||
              is_plain_data(section_numbered(binary, table->header.sh_info))))
      read_data_relocations(binary, table);
  }
  SORT_BY_ADDRESS(tables->labels);
  SORT_BY_ADDRESS(tables->relative_data);
}
