#include "binary/code/describer.h"

#include <stdio.h>

/* A frame pointer is set within this many bytes of the function's start. */
enum { PROLOGUE = 32 };

void x86_describer_start(struct describer *describer) {
  static const ZydisFormatterProperty turned_off[] = {
      ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
      ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
  const struct libraries *call = describer->call;
  call->ZydisFormatterInit(&describer->formatter, ZYDIS_FORMATTER_STYLE_ATT);
  for (size_t i = 0; i < COUNT_OF(turned_off); i++)
    call->ZydisFormatterSetProperty(&describer->formatter, turned_off[i], 0);
  call->ZydisFormatterSetProperty(&describer->formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS,
                                  ZYDIS_SIGNEDNESS_AUTO);

  static const unsigned char mov_rsp_rbp[] = {0x48, 0x89, 0xE5};
  const struct elf_symbol *owner = describer_frame_owner(describer);
  size_t length = MIN(owner->code_size, PROLOGUE);
  const unsigned char *start = binary_code(describer->cfg->binary, owner->address, length);
  describer->has_frame_pointer = start && memmem(start, length, mov_rsp_rbp, sizeof mov_rsp_rbp);
}

static uint8_t register_id(const struct describer *describer, ZydisRegister part) {
  ZydisRegister whole =
      describer->call->ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
  if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
    return (uint8_t)(1 + whole - ZYDIS_REGISTER_RAX);
  if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
    return (uint8_t)(32 + whole - ZYDIS_REGISTER_ZMM0);
  return part == ZYDIS_REGISTER_NONE || part == ZYDIS_REGISTER_RIP ? 0 : (uint8_t)(64 + part % 64);
}

/* Only a binary with fixed addresses has them as constants. */
static bool is_address(const struct describer *describer, int64_t value) {
  const struct binary *binary = describer->cfg->binary;
  return binary->fixed && binary_section_at(binary, (uint64_t)value);
}

static void describe_memory(const struct describer *describer,
                            const struct instruction *instruction,
                            const ZydisDecodedOperandMem *memory, struct operand *operand) {
  bool on_stack = memory->base == ZYDIS_REGISTER_RSP ||
                  (memory->base == ZYDIS_REGISTER_RBP && describer->has_frame_pointer);
  operand->value =
      memory->base == ZYDIS_REGISTER_RIP ? (int64_t)instruction->target : memory->disp.value;
  operand->reg = register_id(describer, memory->base);
  operand->index = register_id(describer, memory->index);
  operand->scale = operand->index ? memory->scale : 0;
  if (memory->base == ZYDIS_REGISTER_RIP || is_address(describer, operand->value))
    operand->kind = OPERAND_ADDRESS;
  else
    operand->kind = on_stack ? OPERAND_STACK : OPERAND_MEMORY;
}

static void describe_operand(const struct describer *describer,
                             const struct instruction *instruction, const ZydisDecodedOperand *from,
                             struct operand *operand) {
  operand->size = (uint8_t)(from->size / 8);
  operand->is_read = from->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
  operand->is_written = from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
  if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    operand->reg = register_id(describer, from->reg.value);
  } else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
    describe_memory(describer, instruction, &from->mem, operand);
  } else {
    operand->value = from->imm.is_relative ? (int64_t)instruction->target : from->imm.value.s;
    bool named = from->imm.is_relative || is_address(describer, operand->value);
    operand->kind = named ? OPERAND_ADDRESS : OPERAND_CONSTANT;
  }
}

static bool is_move(ZydisMnemonic mnemonic) {
  static const ZydisMnemonic moves[] = {
      ZYDIS_MNEMONIC_MOV,     ZYDIS_MNEMONIC_PUSH,    ZYDIS_MNEMONIC_POP,
      ZYDIS_MNEMONIC_MOVD,    ZYDIS_MNEMONIC_MOVQ,    ZYDIS_MNEMONIC_MOVSS,
      ZYDIS_MNEMONIC_MOVSD,   ZYDIS_MNEMONIC_MOVAPS,  ZYDIS_MNEMONIC_MOVAPD,
      ZYDIS_MNEMONIC_MOVUPS,  ZYDIS_MNEMONIC_MOVUPD,  ZYDIS_MNEMONIC_MOVDQA,
      ZYDIS_MNEMONIC_MOVDQU,  ZYDIS_MNEMONIC_VMOVD,   ZYDIS_MNEMONIC_VMOVQ,
      ZYDIS_MNEMONIC_VMOVAPS, ZYDIS_MNEMONIC_VMOVAPD, ZYDIS_MNEMONIC_VMOVUPS,
      ZYDIS_MNEMONIC_VMOVUPD, ZYDIS_MNEMONIC_VMOVDQA, ZYDIS_MNEMONIC_VMOVDQU};
  for (size_t i = 0; i < COUNT_OF(moves); i++)
    if (moves[i] == mnemonic)
      return true;
  return false;
}

static void describe_operation(const ZydisDecodedInstruction *decoded,
                               struct instruction_shape *shape) {
  /* By the low bits of the opcode. */
  static const uint8_t conditions[16] = {CONDITION_OVERFLOW,       CONDITION_NO_OVERFLOW,
                                         CONDITION_BELOW,          CONDITION_ABOVE_OR_EQUAL,
                                         CONDITION_EQUAL,          CONDITION_NOT_EQUAL,
                                         CONDITION_BELOW_OR_EQUAL, CONDITION_ABOVE,
                                         CONDITION_NEGATIVE,       CONDITION_NOT_NEGATIVE,
                                         CONDITION_PARITY,         CONDITION_NO_PARITY,
                                         CONDITION_LESS,           CONDITION_GREATER_OR_EQUAL,
                                         CONDITION_LESS_OR_EQUAL,  CONDITION_GREATER};
  shape->is_move = is_move(decoded->mnemonic);
  shape->sets_flags = decoded->cpu_flags && decoded->cpu_flags->modified;
  ZydisInstructionCategory category = decoded->meta.category;
  shape->opcode = category == ZYDIS_CATEGORY_COND_BR ? ZYDIS_MNEMONIC_JZ
                  : category == ZYDIS_CATEGORY_CMOV  ? ZYDIS_MNEMONIC_CMOVZ
                  : category == ZYDIS_CATEGORY_SETCC ? ZYDIS_MNEMONIC_SETZ
                                                     : ZYDIS_MNEMONIC_INVALID;
  if (shape->opcode == ZYDIS_MNEMONIC_INVALID)
    shape->opcode = (uint16_t)decoded->mnemonic;
  else /* `loop` and `jrcxz` have higher opcodes. */
    shape->condition =
        decoded->opcode < 0xA0 ? conditions[decoded->opcode & 0x0F] : CONDITION_OTHER;
}

/* Zydis has other names for the conditions than compilers do, such as `jnbe` for `ja`, and leaves
 * out the star before some indirect operands. */
static void respell(char *text, const struct instruction *instruction,
                    const struct instruction_shape *shape) {
  static const char *const conditions[] = {"",   "",  "e",  "ne", "l",  "ge", "g",  "le", "b",
                                           "ae", "a", "be", "s",  "ns", "o",  "no", "p",  "np"};
  char old[LONGEST_INSTRUCTION_TEXT];
  snprintf(old, sizeof old, "%s", text);
  const char *operands = strchrnul(old, ' '), *last_word = strrchr(old, ' ');
  const char *stem = shape->opcode == ZYDIS_MNEMONIC_JZ     ? "j"
                     : shape->opcode == ZYDIS_MNEMONIC_SETZ ? "set"
                                                            : "cmov";
  if (shape->condition > CONDITION_OTHER && strncmp(old, stem, strlen(stem)) == 0)
    snprintf(text, sizeof old, "%s%s%.200s", stem, conditions[shape->condition], operands);
  else if (instruction->is_indirect && last_word && last_word[1] != '*')
    snprintf(text, sizeof old, "%.*s *%.200s", (int)MIN(last_word - old, 40), old, last_word + 1);
}

void x86_describe(struct describer *describer, const struct instruction *instruction,
                  struct instruction_shape *shape, char *text) {
  const struct binary *binary = describer->cfg->binary;
  uint64_t address = describer->cfg->address + instruction->offset;
  struct x86_instruction found;
  if (!x86_decode_fully(binary, binary_code(binary, address, instruction->length),
                        instruction->length, &found)) {
    if (text)
      snprintf(text, LONGEST_INSTRUCTION_TEXT, "%s", instruction->is_prefix ? "lock" : "(unknown)");
    return;
  }
  describe_operation(&found.decoded, shape);
  for (unsigned i = 0;
       i < found.decoded.operand_count_visible && shape->operand_count < MOST_OPERANDS; i++)
    if (found.operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
      describe_operand(describer, instruction, &found.operands[i],
                       &shape->operands[shape->operand_count++]);
  if (!text)
    return;
  if (instruction->kind == INSTRUCTION_NOP && !instruction->target)
    snprintf(text, LONGEST_INSTRUCTION_TEXT, "%s", "nop");
  else
    describer->call->ZydisFormatterFormatInstruction(
        &describer->formatter, &found.decoded, found.operands, found.decoded.operand_count_visible,
        text, LONGEST_INSTRUCTION_TEXT, address, NULL);
  respell(text, instruction, shape);
}
