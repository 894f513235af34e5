#include "binary/binary.h"

#include "binary/tables.h"

enum { PERF_BUILD_ID_DIGITS = 40, LONGEST_STRING = 4096 };

const unsigned char *binary_code(const struct binary *binary, uint64_t address, size_t length) {
  size_t size = 0;
  const char *file = elf_rawfile(binary->elf, &size);
  for (size_t i = 0; file && i < binary->segments.count; i++) {
    const struct segment *segment = &binary->segments.items[i];
    uint64_t offset = address - segment->address + segment->offset;
    if (address - segment->address < segment->size && offset < size && length <= size - offset)
      return (const unsigned char *)file + offset;
  }
  return NULL;
}

bool binary_has_build_id(const struct binary *binary, const char *hex, size_t length) {
  if (!binary->build_id)
    return false;
  size_t own = strlen(binary->build_id);
  if (length != own && length != PERF_BUILD_ID_DIGITS)
    return false;
  for (size_t i = own; i < length; i++)
    if (hex[i] != '0')
      return false;
  return strncasecmp(hex, binary->build_id, MIN(own, length)) == 0;
}

size_t elf_symbols_up_to(const elf_symbol_list *symbols, uint64_t address) {
  return address == UINT64_MAX ? symbols->count : FIRST_FROM(*symbols, address + 1);
}

const struct elf_symbol *elf_symbol_at(const elf_symbol_list *symbols, uint64_t address) {
  size_t after = elf_symbols_up_to(symbols, address);
  const struct elf_symbol *symbol = after ? &symbols->items[after - 1] : NULL;
  return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

const struct elf_symbol *binary_symbol_at(const struct binary *binary, uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  return function ? function : elf_symbol_at(&binary->data, address);
}

uint32_t binary_function_at(const struct binary *binary, uint64_t address) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  return function ? (uint32_t)(function - binary->functions.items) : NO_FUNCTION;
}

static uint32_t find_name(const struct binary_tables *tables, const char *name,
                          struct index_probe *probe) {
  *probe = index_probe(&tables->name_index, hash_bytes(name, strlen(name)));
  uint32_t id;
  while ((id = index_next(&tables->name_index, probe)) != INDEX_NONE &&
         strcmp(tables->names.items[id].name, name) != 0)
    ;
  return id;
}

void binary_add_name(struct binary *binary, const char *name, uint64_t address) {
  struct binary_tables *tables = binary->tables;
  struct index_probe probe;
  if (find_name(tables, name, &probe) != INDEX_NONE)
    return;
  index_insert(&tables->name_index, &probe, (uint32_t)tables->names.count);
  *ARRAY_PUSH(tables->names) = (struct function_name){name, address};
}

uint32_t binary_find_function(const struct binary *binary, const char *name) {
  struct index_probe probe;
  uint32_t id = find_name(binary->tables, name, &probe);
  return id == INDEX_NONE ? NO_FUNCTION
                          : binary_function_at(binary, binary->tables->names.items[id].address);
}

const struct section *binary_section_at(const struct binary *binary, uint64_t address) {
  const struct section *const *loaded = binary->tables->loaded.items;
  size_t low = 0, high = binary->tables->loaded.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (address < loaded[middle]->header.sh_addr)
      high = middle;
    else if (address - loaded[middle]->header.sh_addr >= loaded[middle]->header.sh_size)
      low = middle + 1;
    else
      return loaded[middle];
  }
  return NULL;
}

const struct section *binary_section_named(const struct binary *binary, const char *name) {
  for (size_t i = 0; i < binary->tables->sections.count; i++)
    if (strcmp(binary->tables->sections.items[i].name, name) == 0)
      return &binary->tables->sections.items[i];
  return NULL;
}

const struct section *binary_section_of_type(const struct binary *binary, unsigned type) {
  for (size_t i = 0; i < binary->tables->sections.count; i++)
    if (binary->tables->sections.items[i].header.sh_type == type)
      return &binary->tables->sections.items[i];
  return NULL;
}

const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t *count) {
  const struct section *section = binary_section_at(binary, address);
  *count = 0;
  if (!section || !section->bytes)
    return NULL;
  *count = section->header.sh_size - (address - section->header.sh_addr);
  return section->bytes + (address - section->header.sh_addr);
}

const char *binary_string_at(const struct binary *binary, uint64_t address) {
  const struct section *section = binary_section_at(binary, address);
  if (!section || (section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR)))
    return NULL;
  size_t count;
  const unsigned char *bytes = binary_bytes(binary, address, &count);
  for (size_t i = 0; i < MIN(count, LONGEST_STRING); i++)
    if ((bytes[i] < ' ' || bytes[i] > '~') && bytes[i] != '\n' && bytes[i] != '\t')
      return bytes[i] == '\0' && i > 1 ? (const char *)bytes : NULL;
  return NULL;
}

const struct unwind_entry *binary_unwind_entry(const struct binary *binary, uint64_t address) {
  const struct binary_tables *tables = binary->tables;
  size_t i = FIRST_FROM(tables->unwind_entries, address);
  bool found =
      i < tables->unwind_entries.count && tables->unwind_entries.items[i].address == address;
  return found ? &tables->unwind_entries.items[i] : NULL;
}
