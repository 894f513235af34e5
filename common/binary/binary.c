#include "binary/binary.h"

#include "binary/by_address.h"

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
