/* Decodes a function from its first byte to its last, as BOLT does, and finds what refers into it.
 *
 * BOLT decodes the whole binary to learn of jumps into the middle of a function. That is most of
 * its cost, and they come from two places only: a function's own fragments, and assembly code that
 * shares a body with a function next to it. So only those are searched. */
#include "binary/code/disassembly.h"

#include <inttypes.h>
#include <stdio.h>

/* In bytes: how far from a function we look for jumps into it, and how far before a likely one we
 * start to decode. */
enum { NEIGHBOURHOOD = 1024, RUN_UP = 32 };

uint32_t instruction_before(const struct instruction *instructions, size_t count, uint64_t offset) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (instructions[middle].offset <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return (uint32_t)low - 1;
}

uint32_t disassembly_find(const struct disassembly *code, uint64_t address) {
  uint64_t offset = address - code->address;
  uint32_t index = instruction_before(code->instructions.items, code->instructions.count, offset);
  return index != NO_INSTRUCTION && code->instructions.items[index].offset == offset
             ? index
             : NO_INSTRUCTION;
}

/* The island that holds `address` or is the next after it, or NULL. */
static const struct island *island_from(const struct binary_tables *tables, uint64_t address) {
  size_t i = FIRST_FROM(tables->islands, address);
  if (i > 0 && tables->islands.items[i - 1].end > address)
    i--;
  return i < tables->islands.count ? &tables->islands.items[i] : NULL;
}

void disassembly_mark(struct disassembly *code, uint64_t address, unsigned mark) {
  uint32_t index = disassembly_find(code, address);
  if (index != NO_INSTRUCTION) {
    code->marks[index] |= mark;
    return;
  }
  const struct island *island = island_from(code->binary->tables, address);
  if (!code->problem[0] && !(island && island->address <= address))
    snprintf(code->problem, sizeof code->problem,
             "something refers to +0x%" PRIx64 ", inside an instruction", address - code->address);
}

static bool is_zero_padding(const struct disassembly *code, uint32_t offset) {
  while (offset < code->size && code->bytes[offset] == 0)
    offset++;
  return offset == code->size;
}

static void decode_all(struct disassembly *code) {
  const struct binary *binary = code->binary;
  const struct island *island = island_from(binary->tables, code->address);
  ARRAY_RESERVE(code->instructions, code->size / 4 + 1);
  for (uint32_t offset = 0; offset < code->size;) {
    uint64_t address = code->address + offset;
    if (island && address >= island->address) {
      offset = (uint32_t)MIN(MAX(island->end, address) - code->address, code->size);
      island = island_from(binary->tables, code->address + offset);
      continue;
    }
    struct instruction found;
    if (!decode(binary, code->bytes + offset, code->size - offset, address, &found)) {
      if (!is_zero_padding(code, offset))
        snprintf(code->problem, sizeof code->problem, "+0x%" PRIx32 " is not an instruction",
                 offset);
      return;
    }
    found.offset = offset;
    offset += found.length;
    *ARRAY_PUSH(code->instructions) = found;
  }
}

void disassemble(const struct binary *binary, uint32_t function, struct disassembly *code) {
  const struct elf_symbol *symbol = &binary->functions.items[function];
  *code = (struct disassembly){binary,
                               function,
                               symbol->address,
                               symbol->code_size,
                               binary_code(binary, symbol->address, symbol->code_size),
                               .is_simple = true};
  if (code->bytes && !symbol->is_stub)
    decode_all(code);
  if (code->instructions.count == 0 && !code->problem[0])
    snprintf(code->problem, sizeof code->problem, "%s",
             symbol->is_stub ? "it is a PLT stub" : "it has no code");
  code->marks = allocate(code->instructions.count, sizeof *code->marks);
}

void disassembly_free(struct disassembly *code) {
  free(code->instructions.items);
  free(code->marks);
  free(code->jumps.items);
  free(code->targets.items);
  free(code->call_sites.items);
}

struct disassembly *family_member_at(const struct family *members, uint64_t address) {
  for (size_t i = 0; i < members->count; i++)
    if (disassembly_contains(&members->items[i], address))
      return &members->items[i];
  return NULL;
}

/* A jump to the padding after the function is what __builtin_unreachable() leaves. BOLT makes it a
 * no-op. */
static bool jumps_past_end(const struct disassembly *code, const struct instruction *instruction) {
  return instruction->target == code->address + code->size &&
         code->size < code->binary->functions.items[code->function].size;
}

static void mark_target(const struct family *members, struct disassembly *code,
                        struct instruction *instruction) {
  bool direct = instruction_is_direct(instruction);
  if (instruction->is_absolute && !code->binary->tables->has_relocations)
    return;
  struct disassembly *owner = family_member_at(members, instruction->target);
  if (direct && owner != code) {
    if (jumps_past_end(code, instruction))
      instruction->kind = INSTRUCTION_NOP;
    else
      instruction->is_tail_call = instruction->kind != INSTRUCTION_CALL;
  }
  if (!owner || instruction->target == owner->address ||
      (instruction->is_absolute && disassembly_find(owner, instruction->target) == NO_INSTRUCTION))
    return;
  bool escapes = owner == code && !direct && !instruction->is_absolute;
  disassembly_mark(owner, instruction->target, owner != code || escapes ? MARK_ENTRY : MARK_LABEL);
  if (escapes && disassembly_find(code, instruction->target) != NO_INSTRUCTION)
    code->is_simple = false;
}

static void mark_labels(struct disassembly *code) {
  const struct binary_tables *tables = code->binary->tables;
  for (size_t i = FIRST_FROM(tables->labels, code->address);
       i < tables->labels.count && disassembly_contains(code, tables->labels.items[i].address);
       i++) {
    const struct label *label = &tables->labels.items[i];
    if (!label->pointer)
      disassembly_mark(code, label->address, MARK_ENTRY);
    else if (disassembly_find(code, label->address) != NO_INSTRUCTION)
      disassembly_mark(code, label->address, MARK_LABEL);
  }
}

static void mark_landing_pads(struct family *members, struct disassembly *code) {
  unwind_call_sites(code->binary, code->address, &code->call_sites);
  SORT_BY_ADDRESS(code->call_sites);
  for (size_t i = 0; i < code->call_sites.count; i++) {
    uint64_t pad = code->call_sites.items[i].landing_pad;
    struct disassembly *owner = family_member_at(members, pad);
    if (owner && disassembly_find(owner, pad) != NO_INSTRUCTION)
      disassembly_mark(owner, pad, owner == code ? MARK_LABEL : MARK_ENTRY);
    if (owner && owner != code)
      members->is_entangled = true;
  }
}

/* Whether an instruction seems to start at `address`. Decoding falls into step with the true
 * instructions within a few of them, wherever it begins. */
static bool seems_to_start(const struct binary *binary, const struct elf_symbol *function,
                           uint64_t address) {
  uint64_t at = address - MIN(address - function->address, RUN_UP),
           end = function->address + function->code_size;
  const unsigned char *bytes = binary_code(binary, function->address, function->code_size);
  for (struct instruction found; at < address;)
    at += decode(binary, bytes + (at - function->address), end - at, at, &found) ? found.length : 1;
  return at == address;
}

static bool enters(const struct disassembly *code, const struct instruction *instruction) {
  return instruction_is_direct(instruction) && instruction->target != code->address &&
         disassembly_contains(code, instruction->target) &&
         disassembly_find(code, instruction->target) != NO_INSTRUCTION;
}

/* A quick look at the neighbour's bytes, which spares decoding nearly every one. */
static bool may_enter(const struct disassembly *code, const struct elf_symbol *neighbour) {
  const struct binary *binary = code->binary;
  const unsigned char *bytes = binary_code(binary, neighbour->address, neighbour->code_size);
  uint64_t at = MAX(neighbour->address, code->address - MIN(code->address, NEIGHBOURHOOD));
  uint64_t end =
      MIN(neighbour->address + neighbour->code_size, code->address + code->size + NEIGHBOURHOOD);
  for (bool x86 = binary->machine == EM_X86_64; bytes && at < end; at += x86 ? 2 : 4) {
    if (x86)
      at = x86_find_jump(bytes + (at - neighbour->address), at, end, code->address, code->size);
    struct instruction found;
    if (at < end && decode(binary, bytes + (at - neighbour->address), end - at, at, &found) &&
        enters(code, &found) && seems_to_start(binary, neighbour, at))
      return true;
  }
  return false;
}

static void mark_neighbours_jumps(const struct family *members, struct disassembly *code) {
  const elf_symbol_list *functions = &code->binary->functions;
  size_t first = elf_symbols_up_to(functions, code->address - MIN(code->address, NEIGHBOURHOOD));
  size_t end = elf_symbols_up_to(functions, code->address + code->size + NEIGHBOURHOOD);
  for (size_t f = first - (first > 0); f < end; f++) {
    if (family_member_at(members, functions->items[f].address) ||
        !may_enter(code, &functions->items[f]))
      continue;
    struct disassembly neighbour;
    disassemble(code->binary, (uint32_t)f, &neighbour);
    for (size_t i = 0; i < neighbour.instructions.count; i++)
      if (enters(code, &neighbour.instructions.items[i]))
        disassembly_mark(code, neighbour.instructions.items[i].target, MARK_ENTRY);
    disassembly_free(&neighbour);
  }
}

void family_mark_references(struct family *members) {
  for (size_t m = 0; m < members->count; m++) {
    struct disassembly *code = &members->items[m];
    for (size_t i = 0; i < code->instructions.count; i++) {
      struct instruction *instruction = &code->instructions.items[i];
      code->is_skipped |= instruction->is_unsupported;
      if (instruction->target || instruction_is_direct(instruction))
        mark_target(members, code, instruction);
    }
    mark_labels(code);
    mark_neighbours_jumps(members, code);
    mark_landing_pads(members, code);
  }
}
