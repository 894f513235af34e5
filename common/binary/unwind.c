/* libdw splits .eh_frame into its entries, but leaves their pointers encoded, and knows nothing of
 * exception tables. The Linux Standard Base describes the first ("Exception Frames"), and the
 * Itanium C++ ABI's "Exception Handling Tables" the second. */
#include "binary/unwind.h"

#include "base/cursor.h"

#include <dwarf.h>

static uint64_t read_number(struct cursor *cursor, unsigned encoding) {
  switch (encoding & 0x0F) {
  case DW_EH_PE_uleb128:
  case DW_EH_PE_sleb128:
    return cursor_leb128(cursor, encoding & DW_EH_PE_signed);
  case DW_EH_PE_udata2:
    return cursor_number(cursor, 2);
  case DW_EH_PE_sdata2:
    return (uint64_t)(int16_t)cursor_number(cursor, 2);
  case DW_EH_PE_udata4:
    return cursor_number(cursor, 4);
  case DW_EH_PE_sdata4:
    return (uint64_t)(int32_t)cursor_number(cursor, 4);
  default:
    return cursor_number(cursor, 8);
  }
}

/* A byte of the cursor lies in memory at `shift` plus its pointer. */
static uint64_t read_pointer(struct cursor *cursor, unsigned encoding, uint64_t shift) {
  if (encoding == DW_EH_PE_omit)
    return 0;
  uint64_t place = (uintptr_t)cursor->at + shift, value = read_number(cursor, encoding);
  return value && (encoding & 0x70) == DW_EH_PE_pcrel ? place + value : value;
}

/* A CIE: how the entries that refer to it encode their pointers. */
struct encodings {
  uint64_t offset;
  unsigned address, lsda;
};

static struct encodings read_encodings(const Dwarf_CIE *cie, uint64_t offset) {
  struct encodings found = {offset, DW_EH_PE_absptr, DW_EH_PE_omit};
  if (cie->augmentation[0] != 'z')
    return found;
  struct cursor data = {cie->augmentation_data, cie->augmentation_data_size};
  for (const char *letter = cie->augmentation; *letter; letter++) {
    if (*letter == 'R')
      found.address = (unsigned)cursor_number(&data, 1);
    else if (*letter == 'L')
      found.lsda = (unsigned)cursor_number(&data, 1);
    else if (*letter == 'P')
      read_pointer(&data, (unsigned)cursor_number(&data, 1), 0);
  }
  return found;
}

static void add_entry(struct binary_tables *tables, const struct encodings *encodings,
                      struct cursor fde, uint64_t shift) {
  struct unwind_entry entry = {read_pointer(&fde, encodings->address, shift)};
  entry.size = read_number(&fde, encodings->address);
  if (encodings->lsda != DW_EH_PE_omit && cursor_leb128(&fde, false) > 0)
    entry.lsda = read_pointer(&fde, encodings->lsda, shift);
  if (!fde.failed && entry.address != 0 && entry.size != 0)
    *ARRAY_PUSH(tables->unwind_entries) = entry;
}

void unwind_read(struct binary *binary) {
  struct binary_tables *tables = binary->tables;
  const struct section *section = binary_section_named(binary, ".eh_frame");
  if (!section || !section->bytes)
    return;
  Elf_Data data = {(void *)section->bytes, ELF_T_BYTE, EV_CURRENT, section->header.sh_size};
  const unsigned char *ident = (const unsigned char *)elf_getident(binary->elf, NULL);
  ARRAY(struct encodings) cies = {0};
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off at = 0, next;
       tables->call.dwarf_next_cfi(ident, &data, true, at, &next, &entry) == 0; at = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      *ARRAY_PUSH(cies) = read_encodings(&entry.cie, at);
      continue;
    }
    size_t cie = FIRST_FROM(cies, entry.fde.CIE_pointer);
    struct cursor fde = {entry.fde.start, (size_t)(entry.fde.end - entry.fde.start)};
    if (cie < cies.count && cies.items[cie].offset == entry.fde.CIE_pointer)
      add_entry(tables, &cies.items[cie], fde, section->header.sh_addr - (uintptr_t)section->bytes);
  }
  free(cies.items);
  SORT_BY_ADDRESS(tables->unwind_entries);
}

void unwind_call_sites(const struct binary *binary, uint64_t address, call_site_list *sites) {
  const struct unwind_entry *entry = binary_unwind_entry(binary, address);
  size_t count;
  const unsigned char *bytes =
      entry && entry->lsda ? binary_bytes(binary, entry->lsda, &count) : NULL;
  if (!bytes)
    return;
  struct cursor table = {bytes, count};
  unsigned base_encoding = (unsigned)cursor_number(&table, 1);
  uint64_t base = base_encoding == DW_EH_PE_omit
                      ? address
                      : read_pointer(&table, base_encoding, entry->lsda - (uintptr_t)bytes);
  if (cursor_number(&table, 1) != DW_EH_PE_omit)
    cursor_leb128(&table, false); /* Where the table of types ends. */
  unsigned encoding = (unsigned)cursor_number(&table, 1);
  uint64_t length = cursor_leb128(&table, false);
  table.left = MIN(length, table.left);
  while (table.left > 0) {
    uint64_t start = address + read_number(&table, encoding);
    uint64_t end = start + read_number(&table, encoding), pad = read_number(&table, encoding);
    cursor_leb128(&table, false); /* The action. */
    if (pad != 0 && !table.failed)
      *ARRAY_PUSH(*sites) = (struct call_site){start, end, base + pad};
  }
}
