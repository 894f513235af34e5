/* The look-ups that need the tables, those of binary.h included. */
#include "binary/tables.h"

enum { LONGEST_STRING = 4096 };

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
