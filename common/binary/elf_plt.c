/* PLT stubs have no symbols. Each jumps through a slot of the GOT, and takes its name from the
 * dynamic relocation that fills the slot. */
#include "binary/elf_plt.h"

#include "base/text.h"
#include "binary/instruction.h"

bool elf_is_plt(const struct section *section) {
  static const char *const names[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcmp(section->name, names[i]) == 0)
      return true;
  return false;
}

static const char *target_name(const struct binary *binary, const struct section *symbols,
                               const GElf_Rela *relocation) {
  uint64_t type = GELF_R_TYPE(relocation->r_info);
  if (type == (binary->machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE)) {
    const struct elf_symbol *resolver =
        elf_symbol_at(&binary->functions, (uint64_t)relocation->r_addend);
    return resolver ? resolver->name : NULL;
  }
  GElf_Sym symbol;
  int number = (int)GELF_R_SYM(relocation->r_info);
  if (number == 0 || !gelf_getsym(elf_getdata(symbols->handle, NULL), number, &symbol))
    return NULL;
  return elf_strptr(binary->elf, symbols->header.sh_link, symbol.st_name);
}

static void read_slots(const struct binary *binary, const section_list *sections,
                       elf_symbol_list *slots) {
  for (size_t s = 0; s < sections->count; s++) {
    const GElf_Shdr *header = &sections->items[s].header;
    if (header->sh_type != SHT_RELA || !(header->sh_flags & SHF_ALLOC) ||
        header->sh_link >= sections->count)
      continue;
    Elf_Data *data = elf_getdata(sections->items[s].handle, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
      const char *name = target_name(binary, &sections->items[header->sh_link], &relocation);
      if (name)
        *ARRAY_PUSH(*slots) = (struct elf_symbol){relocation.r_offset, 1, name};
    }
  }
  elf_symbols_sort(slots);
}

static const char *join(struct arena *arena, const char *first, const char *second) {
  char *name = arena_allocate(arena, strlen(first) + strlen(second) + 1, 1);
  stpcpy(stpcpy(name, first), second);
  return name;
}

/* A stub reaches to the next one. What comes before the first is one function too. */
static void read_stubs(struct binary *binary, const struct section *plt,
                       const elf_symbol_list *slots, elf_symbol_list *stubs) {
  uint64_t start = plt->header.sh_addr, end = start + plt->header.sh_size;
  *ARRAY_PUSH(*stubs) =
      (struct elf_symbol){start, end - start, join(&binary->arena, "__BOLT_PSEUDO_", plt->name)};
  for (uint64_t at = start; at < end && binary_code(binary, at, 1);) {
    uint64_t slot_address = 0, length = instruction_plt_stub(binary, at, &slot_address);
    const struct elf_symbol *slot = elf_symbol_at(slots, slot_address);
    if (slot) {
      struct elf_symbol *last = &stubs->items[stubs->count - 1];
      last->size = at - last->address;
      stubs->count -= last->size == 0;
      *ARRAY_PUSH(*stubs) =
          (struct elf_symbol){at, end - at, join(&binary->arena, slot->name, "@PLT")};
    }
    at += length;
  }
}

void elf_plt_read(struct binary *binary, const section_list *sections, elf_symbol_list *stubs) {
  elf_symbol_list slots = {0};
  read_slots(binary, sections, &slots);
  for (size_t i = 0; i < sections->count; i++)
    if (elf_is_plt(&sections->items[i]) && sections->items[i].header.sh_size > 0)
      read_stubs(binary, &sections->items[i], &slots, stubs);
  free(slots.items);
}
