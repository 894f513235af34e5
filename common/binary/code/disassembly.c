/* Decodes a function from its first byte to its last, as BOLT does, and finds what refers into it.
 *
 * BOLT decodes the whole binary to learn of jumps into the middle of a function. That is most of
 * its cost. We decode only the function's own fragments, and those functions whose bytes look like
 * such a jump: see far_jumps.c. */
#include "binary/code/disassembly.h"

#include <inttypes.h>
#include <stdio.h>

/* In bytes: how far x86's short jumps reach, and how far before a likely jump we start to decode.
 */
enum { SHORT_REACH = 130, RUN_UP = 32 };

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

/* The bytes at `source` look like a jump into `code`. If they are one, marks all that their
 * function has. */
static void follow_jump(const struct family *members, struct disassembly *code, uint64_t source) {
  const struct binary *binary = code->binary;
  uint32_t function = binary_function_at(binary, source);
  if (function == NO_FUNCTION || family_member_at(members, source))
    return;
  const struct elf_symbol *symbol = &binary->functions.items[function];
  const unsigned char *bytes = binary_code(binary, symbol->address, symbol->code_size);
  uint64_t offset = source - symbol->address;
  struct instruction found;
  if (!bytes || offset >= symbol->code_size ||
      !decode(binary, bytes + offset, symbol->code_size - offset, source, &found) ||
      !enters(code, &found) || (code->marks[disassembly_find(code, found.target)] & MARK_ENTRY) ||
      !seems_to_start(binary, symbol, source))
    return;
  struct disassembly other;
  disassemble(binary, function, &other);
  for (size_t i = 0; i < other.instructions.count; i++)
    if (enters(code, &other.instructions.items[i]))
      disassembly_mark(code, other.instructions.items[i].target, MARK_ENTRY);
  disassembly_free(&other);
}

/* Any two bytes are too likely to look like a short jump for far_jumps.c to list them all. */
static void follow_short_jumps(const struct family *members, struct disassembly *code,
                               uint64_t from, uint64_t to) {
  enum { SHORT_JUMP = 0xEB, SHORT_BRANCH = 0x70 };
  for (uint64_t at = from; at < to; at++) {
    size_t count = 0;
    const unsigned char *bytes = binary_bytes(code->binary, at, &count);
    for (; bytes && count >= 2 && at < to; at++, bytes++, count--)
      if ((bytes[0] == SHORT_JUMP || (bytes[0] & 0xF0) == SHORT_BRANCH) &&
          disassembly_contains(code, at + 2 + (uint64_t)(int8_t)bytes[1]))
        follow_jump(members, code, at);
  }
}

static void mark_jumps_from_outside(const struct family *members, struct disassembly *code) {
  const struct binary_tables *tables = code->binary->tables;
  for (size_t i = FIRST_FROM(tables->far_jumps, code->address);
       i < tables->far_jumps.count && disassembly_contains(code, tables->far_jumps.items[i].target);
       i++)
    follow_jump(members, code, tables->far_jumps.items[i].source);
  if (code->binary->machine != EM_X86_64)
    return;
  uint64_t end = code->address + code->size;
  follow_short_jumps(members, code, code->address - MIN(code->address, SHORT_REACH), code->address);
  follow_short_jumps(members, code, end, end + SHORT_REACH);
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
    mark_jumps_from_outside(members, code);
    mark_landing_pads(members, code);
  }
}
