#include "binary/code/describer.h"

#include <stdio.h>

/* A frame pointer is set within this many bytes of the function's start. */
enum { PROLOGUE = 64 };
/* Register ids: x0 to x30 from 1, then these, then v0 to v31. */
enum { FRAME_POINTER = 30, STACK_POINTER = 32, ZERO_REGISTER, FIRST_VECTOR };

void aarch64_describer_start(struct describer *describer) {
  const struct libraries *call = describer->call;
  if (call->cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &describer->capstone) == CS_ERR_OK) {
    call->cs_option(describer->capstone, CS_OPT_DETAIL, CS_OPT_ON);
    describer->decoded = allocated(call->cs_malloc(describer->capstone));
  }
  const struct elf_symbol *owner = describer_frame_owner(describer);
  size_t length = MIN(owner->code_size, PROLOGUE);
  const unsigned char *start = binary_code(describer->cfg->binary, owner->address, length);
  for (uint32_t at = 0, word; start && at + sizeof word <= length; at += sizeof word) {
    memcpy(&word, start + at, sizeof word);
    describer->has_frame_pointer |= (word & 0xFFC003FF) == 0x910003FD; /* add x29, sp, N */
  }
}

void aarch64_describer_end(struct describer *describer) {
  if (!describer->decoded)
    return;
  describer->call->cs_free(describer->decoded, 1);
  describer->call->cs_close(&describer->capstone);
}

/* Also sets `*size`, in bytes. */
static uint8_t register_id(unsigned number, uint8_t *size) {
  static const struct {
    unsigned first, count;
    uint8_t id, size;
  } banks[] = {{ARM64_REG_X0, 29, 1, 8},
               {ARM64_REG_W0, 31, 1, 4},
               {ARM64_REG_X29, 1, FRAME_POINTER, 8},
               {ARM64_REG_X30, 1, FRAME_POINTER + 1, 8},
               {ARM64_REG_SP, 1, STACK_POINTER, 8},
               {ARM64_REG_XZR, 1, ZERO_REGISTER, 8},
               {ARM64_REG_WZR, 1, ZERO_REGISTER, 4},
               {ARM64_REG_B0, 32, FIRST_VECTOR, 1},
               {ARM64_REG_H0, 32, FIRST_VECTOR, 2},
               {ARM64_REG_S0, 32, FIRST_VECTOR, 4},
               {ARM64_REG_D0, 32, FIRST_VECTOR, 8},
               {ARM64_REG_Q0, 32, FIRST_VECTOR, 16},
               {ARM64_REG_V0, 32, FIRST_VECTOR, 16}};
  for (size_t i = 0; i < COUNT_OF(banks); i++)
    if (number - banks[i].first < banks[i].count) {
      *size = banks[i].size;
      return (uint8_t)(banks[i].id + number - banks[i].first);
    }
  return 0;
}

/* An address is made in two steps: `adrp` gives its page, and an addition or a load the rest. */
static void add_page(const struct describer *describer, uint64_t address, uint8_t base,
                     struct operand *operand) {
  const struct cfg *cfg = describer->cfg;
  uint64_t page;
  if (base > 0 && base < FRAME_POINTER &&
      aarch64_page_in(cfg->binary, cfg->address, address, base - 1U, &page)) {
    operand->kind = OPERAND_ADDRESS;
    operand->value += (int64_t)page;
  }
}

static struct operand describe_operand(const struct describer *describer, const cs_arm64_op *from) {
  struct operand operand = {.is_read = true};
  uint8_t ignored;
  if (from->type == ARM64_OP_REG) {
    operand.reg = register_id(from->reg, &operand.size);
  } else if (from->type == ARM64_OP_MEM) {
    operand.reg = register_id(from->mem.base, &ignored);
    operand.index = register_id(from->mem.index, &ignored);
    operand.scale = operand.index ? (uint8_t)(1U << (from->shift.value & 7)) : 0;
    operand.value = from->mem.disp;
    bool on_stack = operand.reg == STACK_POINTER ||
                    (operand.reg == FRAME_POINTER && describer->has_frame_pointer);
    operand.kind = on_stack ? OPERAND_STACK : OPERAND_MEMORY;
    if (!on_stack && !operand.index)
      add_page(describer, describer->decoded->address, operand.reg, &operand);
  } else {
    operand.kind = OPERAND_CONSTANT;
    operand.value =
        from->type == ARM64_OP_IMM ? (int64_t)((uint64_t)from->imm << (from->shift.value & 63)) : 0;
  }
  return operand;
}

/* Capstone 4 is often wrong about which operands are written, so this goes by the mnemonic. */
static void set_written(const cs_insn *decoded, const struct instruction *instruction,
                        struct instruction_shape *shape) {
  unsigned id = decoded->id;
  bool compares = id == ARM64_INS_CMP || id == ARM64_INS_CMN || id == ARM64_INS_TST ||
                  id == ARM64_INS_CCMP || id == ARM64_INS_CCMN || id == ARM64_INS_FCMP ||
                  id == ARM64_INS_FCMPE;
  bool stores = strncmp(decoded->mnemonic, "st", 2) == 0;
  shape->sets_flags |= compares;
  for (unsigned i = 0;
       i < shape->operand_count && !compares && instruction->kind == INSTRUCTION_PLAIN; i++) {
    struct operand *operand = &shape->operands[i];
    operand->is_written =
        stores ? decoded->detail->arm64.operands[i].type == ARM64_OP_MEM
               : i == 0 || (i == 1 && (id == ARM64_INS_LDP || id == ARM64_INS_LDPSW));
    operand->is_read = !operand->is_written || id == ARM64_INS_MOVK || id == ARM64_INS_BFI;
  }
}

static void describe_operation(const cs_insn *decoded, const struct instruction *instruction,
                               struct instruction_shape *shape) {
  static const uint8_t conditions[ARM64_CC_NV + 1] = {[ARM64_CC_EQ] = CONDITION_EQUAL,
                                                      [ARM64_CC_NE] = CONDITION_NOT_EQUAL,
                                                      [ARM64_CC_HS] = CONDITION_ABOVE_OR_EQUAL,
                                                      [ARM64_CC_LO] = CONDITION_BELOW,
                                                      [ARM64_CC_MI] = CONDITION_NEGATIVE,
                                                      [ARM64_CC_PL] = CONDITION_NOT_NEGATIVE,
                                                      [ARM64_CC_VS] = CONDITION_OVERFLOW,
                                                      [ARM64_CC_VC] = CONDITION_NO_OVERFLOW,
                                                      [ARM64_CC_HI] = CONDITION_ABOVE,
                                                      [ARM64_CC_LS] = CONDITION_BELOW_OR_EQUAL,
                                                      [ARM64_CC_GE] = CONDITION_GREATER_OR_EQUAL,
                                                      [ARM64_CC_LT] = CONDITION_LESS,
                                                      [ARM64_CC_GT] = CONDITION_GREATER,
                                                      [ARM64_CC_LE] = CONDITION_LESS_OR_EQUAL};
  unsigned id = decoded->id;
  shape->opcode = (uint16_t)id;
  shape->condition = conditions[decoded->detail->arm64.cc % COUNT_OF(conditions)];
  shape->sets_flags = decoded->detail->arm64.update_flags;
  shape->is_move = id == ARM64_INS_MOV || id == ARM64_INS_MOVZ || id == ARM64_INS_FMOV ||
                   id == ARM64_INS_LDR || id == ARM64_INS_LDUR || id == ARM64_INS_LDP ||
                   id == ARM64_INS_STR || id == ARM64_INS_STUR || id == ARM64_INS_STP;
  if (instruction->kind != INSTRUCTION_BRANCH)
    return;
  shape->opcode = ARM64_INS_CBZ;
  if (id != ARM64_INS_B)
    shape->condition = instruction->is_negated ? CONDITION_NOT_EQUAL : CONDITION_EQUAL;
}

void aarch64_describe(struct describer *describer, const struct instruction *instruction,
                      struct instruction_shape *shape, char *text) {
  uint64_t address = describer->cfg->address + instruction->offset, next = address;
  size_t size = instruction->length;
  const uint8_t *bytes = binary_code(describer->cfg->binary, address, size);
  cs_insn *decoded = describer->decoded;
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  if (!decoded ||
      !describer->call->cs_disasm_iter(describer->capstone, &bytes, &size, &next, decoded)) {
    shape->opcode = (uint16_t)(ARM64_INS_ENDING + (word >> 21));
    if (text)
      snprintf(text, LONGEST_INSTRUCTION_TEXT, ".inst 0x%08x", word);
    return;
  }
  const cs_arm64 *detail = &decoded->detail->arm64;
  describe_operation(decoded, instruction, shape);
  shape->operand_count = MIN(detail->op_count, MOST_OPERANDS);
  for (unsigned i = 0; i < shape->operand_count; i++)
    shape->operands[i] = describe_operand(describer, &detail->operands[i]);
  struct operand *last = &shape->operands[MAX(shape->operand_count, 1) - 1];
  if (last->kind == OPERAND_CONSTANT && (instruction->target || decoded->id == ARM64_INS_ADRP))
    last->kind = OPERAND_ADDRESS;
  else if (last->kind == OPERAND_CONSTANT && decoded->id == ARM64_INS_ADD)
    add_page(describer, address, shape->operands[1].reg, last);
  shape->is_page = decoded->id == ARM64_INS_ADRP;
  set_written(decoded, instruction, shape);
  if (text)
    snprintf(text, LONGEST_INSTRUCTION_TEXT, "%s%s%s", decoded->mnemonic,
             decoded->op_str[0] ? " " : "", decoded->op_str);
}
