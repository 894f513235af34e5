/* Assembly code may jump from anywhere into the middle of another function, and BOLT starts a block
 * there. Decoding the whole binary to find such jumps would cost more than all else that we do. So
 * this only lists the bytes that look like one; they are checked when their target is decoded. */
#include "binary/code/far_jumps.h"

#include "binary/code/decode.h"

/* x86 opcodes. A branch follows the escape, and has its condition in the low four bits. */
enum { NEAR_JUMP = 0xE9, NEAR_BRANCH = 0x80, ESCAPE = 0x0F };

static void consider(struct binary *binary, uint32_t function, uint64_t source, uint64_t target) {
  const struct elf_symbol *all = binary->functions.items, *last = &all[binary->functions.count - 1];
  if (target - all[function].address < all[function].code_size || target < all->address ||
      target >= last->address + last->size)
    return;
  uint32_t entered = binary_function_at(binary, target);
  if (entered != NO_FUNCTION && all[entered].address != target &&
      binary_whole_function(binary, entered) != binary_whole_function(binary, function))
    *ARRAY_PUSH(binary->tables->far_jumps) = (struct far_jump){target, source};
}

/* `jmp` and `jcc` with a 32-bit distance, which follows an opcode of `length` bytes. */
static void scan_x86(struct binary *binary, uint32_t function, const unsigned char *bytes) {
  const struct elf_symbol *symbol = &binary->functions.items[function];
  for (unsigned length = 1; length <= 2; length++) {
    int32_t distance;
    size_t whole = length + sizeof distance;
    if (symbol->code_size < whole)
      return;
    const unsigned char *end = bytes + symbol->code_size - whole + 1;
    int first = length == 1 ? NEAR_JUMP : ESCAPE;
    for (const unsigned char *at = bytes; (at = memchr(at, first, (size_t)(end - at))); at++) {
      if (length == 2 && (at[1] & 0xF0) != NEAR_BRANCH)
        continue;
      memcpy(&distance, at + length, sizeof distance);
      uint64_t source = symbol->address + (uint64_t)(at - bytes);
      consider(binary, function, source, source + whole + (uint64_t)distance);
    }
  }
}

static void scan_aarch64(struct binary *binary, uint32_t function, const unsigned char *bytes) {
  const struct elf_symbol *symbol = &binary->functions.items[function];
  struct instruction found;
  for (uint32_t at = 0;
       aarch64_decode(bytes + at, symbol->code_size - at, symbol->address + at, &found);
       at += found.length)
    if (instruction_is_direct(&found))
      consider(binary, function, symbol->address + at, found.target);
}

void far_jumps_find(struct binary *binary) {
  for (uint32_t f = 0; f < binary->functions.count; f++) {
    const struct elf_symbol *symbol = &binary->functions.items[f];
    const unsigned char *bytes = binary_code(binary, symbol->address, symbol->code_size);
    if (bytes && !symbol->is_stub)
      (binary->machine == EM_X86_64 ? scan_x86 : scan_aarch64)(binary, f, bytes);
  }
  sort(binary->tables->far_jumps.items, binary->tables->far_jumps.count, sizeof(struct far_jump),
       compare_uint64);
}
