#include "binary/instruction.h"

#include <elf.h>
#include <string.h>

enum {
  X86_BND = 0xF2,
  X86_REP = 0xF3,
  X86_RET = 0xC3,
  X86_RET_POPPING = 0xC2,
  X86_SHORT_JCC = 0x70,  /* Plus the condition. */
  X86_NEAR_JCC = 0x800F, /* Plus the condition, in the second byte. */
  X86_JMP_SLOT = 0x25FF, /* jmp *DISPLACEMENT(%rip) */
  X86_MOV_R11D = 0xBB41, /* mold's stubs load their number first. */
};

/* The `length` bytes at `address`, at most four, first byte lowest; 0 if there is no code. */
static uint32_t fetch(const struct binary *binary, uint64_t address, size_t length) {
  const unsigned char *code = binary_code(binary, address, length);
  uint32_t value = 0;
  if (code)
    memcpy(&value, code, length);
  return value;
}

bool instruction_is_return(const struct binary *binary, uint64_t address) {
  if (binary->machine == EM_AARCH64) {
    uint32_t word = fetch(binary, address, 4);
    return (word & 0xFFFFFC1F) == 0xD65F0000 /* ret */ ||
           (word & 0xFFFFFBFF) == 0xD65F0BFF /* retaa, retab */;
  }
  uint32_t opcode = fetch(binary, address, 1);
  if (opcode == X86_REP || opcode == X86_BND)
    opcode = fetch(binary, address + 1, 1);
  return binary->machine == EM_X86_64 && (opcode == X86_RET || opcode == X86_RET_POPPING);
}

unsigned instruction_conditional_length(const struct binary *binary, uint64_t address) {
  if (binary->machine == EM_AARCH64) {
    uint32_t word = fetch(binary, address, 4);
    bool on_flags = word >> 24 == 0x54, on_register = (word >> 24 & 0x7C) == 0x34;
    return on_flags || on_register ? 4 : 0;
  }
  uint32_t opcode = binary->machine == EM_X86_64 ? fetch(binary, address, 2) : 0;
  return (opcode & 0xF0) == X86_SHORT_JCC ? 2 : (opcode & 0xF0FF) == X86_NEAR_JCC ? 6 : 0;
}

/* [endbr64] [mov $N, %r11d] [bnd] jmp *SLOT, in 8 or 16 bytes. */
static unsigned x86_stub(const struct binary *binary, uint64_t start, uint64_t *slot) {
  uint64_t at = start;
  at += fetch(binary, at, 4) == 0xFA1E0FF3 ? 4 : 0;
  at += fetch(binary, at, 2) == X86_MOV_R11D ? 6 : 0;
  at += fetch(binary, at, 1) == X86_BND;
  if (fetch(binary, at, 2) != X86_JMP_SLOT)
    return 8;
  *slot = at + 6 + (uint64_t)(int32_t)fetch(binary, at + 2, 4);
  return at + 6 - start > 8 ? 16 : 8;
}

/* [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET]; ... */
static unsigned aarch64_stub(const struct binary *binary, uint64_t start, uint64_t *slot) {
  uint64_t at = start + (fetch(binary, start, 4) == 0xD503245F ? 4 : 0);
  uint32_t adrp = fetch(binary, at, 4), ldr = fetch(binary, at + 4, 4);
  if ((adrp & 0x9F00001F) != 0x90000010 || (ldr & 0xFFC003FF) != 0xF9400211)
    return 4;
  uint64_t pages = (adrp >> 5 & 0x7FFFF) << 2 | (adrp >> 29 & 3), sign = 1 << 20;
  *slot = ((at >> 12) + (pages ^ sign) - sign) * 4096 + (uint64_t)(ldr >> 10 & 0xFFF) * 8;
  return 16;
}

unsigned instruction_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot) {
  if (binary->machine == EM_X86_64)
    return x86_stub(binary, address, slot);
  return binary->machine == EM_AARCH64 ? aarch64_stub(binary, address, slot) : 16;
}
