#include "binary/binary.h"

#include <libelf.h>

enum { PERF_BUILD_ID_DIGITS = 40 };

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
  size_t low = 0, high = symbols->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (symbols->items[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const struct elf_symbol *elf_symbol_at(const elf_symbol_list *symbols, uint64_t address) {
  size_t low = elf_symbols_up_to(symbols, address);
  const struct elf_symbol *symbol = low ? &symbols->items[low - 1] : NULL;
  return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

static int compare_symbols(const void *a, const void *b) {
  return COMPARE(((const struct elf_symbol *)a)->address, ((const struct elf_symbol *)b)->address);
}

void elf_symbols_sort(elf_symbol_list *symbols) {
  sort(symbols->items, symbols->count, sizeof *symbols->items, compare_symbols);
}
