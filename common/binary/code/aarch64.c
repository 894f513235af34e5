/* AArch64's control flow, by the bit patterns of the Arm Architecture Reference Manual. They are
 * few, and cover forms that Capstone 4 lacks, such as `retaa` and `braa`. Every instruction has
 * four bytes, so any other word is simply a plain one. */
#include "binary/code/decode.h"

enum { WORD = 4, LINK_REGISTER = 30, STACK_POINTER = 31, PLT_ENTRY = 16 };

static uint32_t field(uint32_t word, unsigned low, unsigned width) {
  return word >> low & ((1U << width) - 1);
}

static uint64_t extend_sign(uint64_t value, unsigned width) {
  uint64_t sign = (uint64_t)1 << (width - 1);
  return (value ^ sign) - sign;
}

static uint64_t words_away(uint64_t address, uint32_t word, unsigned low, unsigned width) {
  return address + extend_sign(field(word, low, width), width) * WORD;
}

/* The distance that `adr` has in bytes, and `adrp` in pages. */
static uint64_t adr_distance(uint32_t word) {
  return extend_sign(field(word, 5, 19) << 2 | field(word, 29, 2), 21);
}

static bool is_adrp(uint32_t word) {
  return (word & 0x9F000000) == 0x90000000;
}

static uint64_t page_of(uint32_t adrp, uint64_t address) {
  return ((address >> 12) + adr_distance(adrp)) << 12;
}

/* `ldp` or `ldr` of the link register from the stack. */
static bool restores_link_register(uint32_t word) {
  bool pair = (word & 0xFE400000) == 0xA8400000, single = (word & 0xFEC00000) == 0xF8400000;
  return field(word, 5, 5) == STACK_POINTER &&
         (((pair || single) && field(word, 0, 5) == LINK_REGISTER) ||
          (pair && field(word, 10, 5) == LINK_REGISTER));
}

bool aarch64_decode(const unsigned char *bytes, size_t count, uint64_t address,
                    struct instruction *found) {
  uint32_t word;
  if (count < WORD)
    return false;
  memcpy(&word, bytes, WORD);
  *found = (struct instruction){.length = WORD};
  if ((word & 0x7C000000) == 0x14000000) { /* b, bl */
    found->kind = word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    found->target = words_away(address, word, 0, 26);
  } else if (word >> 24 == 0x54) { /* b.cond */
    found->kind = INSTRUCTION_BRANCH;
    found->target = words_away(address, word, 5, 19);
  } else if ((word & 0x7C000000) == 0x34000000) { /* cbz, cbnz, tbz, tbnz */
    found->kind = INSTRUCTION_BRANCH;
    found->target = words_away(address, word, 5, field(word, 25, 1) ? 14 : 19);
    found->is_negated = field(word, 24, 1);
  } else if ((word & 0xFE1F0000) == 0xD61F0000) { /* br, blr, ret, with or without authentication */
    unsigned operation = field(word, 21, 3);
    found->kind = operation == 0   ? INSTRUCTION_JUMP
                  : operation == 1 ? INSTRUCTION_CALL
                                   : INSTRUCTION_RETURN;
    found->is_indirect = operation <= 1;
  } else if ((word & 0xFFE0001F) == 0xD4200000) { /* brk */
    found->kind = INSTRUCTION_TRAP;
  } else if (word == 0xD503201F) {
    found->kind = INSTRUCTION_NOP;
  } else if ((word & 0x9F000000) == 0x10000000) { /* adr */
    found->target = address + adr_distance(word);
  } else if ((word & 0x3B000000) == 0x18000000) { /* ldr of a literal */
    found->target = words_away(address, word, 5, 19);
  } else {
    found->is_epilogue = restores_link_register(word);
  }
  return true;
}

/* Loads and arithmetic have their destination in the lowest five bits; stores and branches do not.
 */
static bool writes_register(uint32_t word, unsigned number) {
  bool is_memory = (word & 0x0A000000) == 0x08000000, is_branch = (word & 0x1C000000) == 0x14000000;
  bool is_vector = field(word, 26, 1);
  return field(word, 0, 5) == number && !is_branch && !is_vector &&
         (!is_memory || field(word, 22, 2));
}

bool aarch64_page_in(const struct binary *binary, uint64_t start, uint64_t address, unsigned number,
                     uint64_t *page) {
  enum { FARTHEST = 1024 }; /* In bytes. It keeps the search linear in the function's size. */
  size_t back = MIN(address - start, FARTHEST);
  const unsigned char *bytes = binary_code(binary, address - back, back);
  for (size_t at = back; bytes && at >= WORD;) {
    uint32_t word;
    memcpy(&word, bytes + (at -= WORD), WORD);
    if (writes_register(word, number)) {
      *page = page_of(word, address - back + at);
      return is_adrp(word);
    }
  }
  return false;
}

/* [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET]; ... */
unsigned aarch64_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot) {
  uint32_t words[3];
  const unsigned char *bytes = binary_code(binary, address, sizeof words);
  if (!bytes)
    return WORD;
  memcpy(words, bytes, sizeof words);
  unsigned first = words[0] == 0xD503245F;
  uint32_t adrp = words[first], ldr = words[first + 1];
  if (!is_adrp(adrp) || field(adrp, 0, 5) != 16 || (ldr & 0xFFC003FF) != 0xF9400211)
    return WORD;
  *slot = page_of(adrp, address + first * WORD) + field(ldr, 10, 12) * 8;
  return PLT_ENTRY;
}
