/* x86-64 through Zydis. Control flow needs only its quick mode, without operands. Those are decoded
 * to look back from an indirect jump for the table that it uses, by the two patterns that BOLT
 * knows. To know more of them would give edges that BOLT's graph lacks. */
#include "binary/code/decode.h"

enum { LOCK_PREFIX = 0xF0, PLT_ENTRY = 16, SHORT_PLT_ENTRY = 8 };

bool x86_start(struct binary_tables *tables, struct error *err) {
  if (!libraries_load(&tables->call, LIBRARY_ZYDIS, err))
    return false;
  tables->call.ZydisDecoderInit(&tables->full_decoder, ZYDIS_MACHINE_MODE_LONG_64,
                                ZYDIS_STACK_WIDTH_64);
  tables->quick_decoder = tables->full_decoder;
  tables->call.ZydisDecoderEnableMode(&tables->quick_decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
  return true;
}

static bool is_conditional_jump(const ZydisDecodedInstruction *decoded) {
  return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         decoded->raw.imm[0].is_relative &&
         (decoded->opcode & 0xF0) == (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70);
}

static void classify(const ZydisDecodedInstruction *decoded, struct instruction *found) {
  switch (decoded->mnemonic) {
  case ZYDIS_MNEMONIC_NOP:
    found->kind = INSTRUCTION_NOP;
    break;
  case ZYDIS_MNEMONIC_CALL:
  case ZYDIS_MNEMONIC_JMP:
    found->kind = decoded->mnemonic == ZYDIS_MNEMONIC_CALL ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    found->is_indirect = !decoded->raw.imm[0].is_relative;
    break;
  case ZYDIS_MNEMONIC_RET:
  case ZYDIS_MNEMONIC_IRETQ:
    found->kind = INSTRUCTION_RETURN;
    break;
  case ZYDIS_MNEMONIC_UD1:
  case ZYDIS_MNEMONIC_UD2:
  case ZYDIS_MNEMONIC_HLT:
    found->kind = INSTRUCTION_TRAP;
    break;
  case ZYDIS_MNEMONIC_POP:
  case ZYDIS_MNEMONIC_LEAVE:
    found->is_epilogue = true;
    break;
  default:
    if (!decoded->raw.imm[0].is_relative)
      break;
    found->kind = INSTRUCTION_BRANCH;
    found->is_unsupported =
        !is_conditional_jump(decoded) && decoded->mnemonic != ZYDIS_MNEMONIC_XBEGIN;
    /* One bit for each condition code: no, ae, ne, be, ns, np, ge and le. */
    found->is_negated = 0x6A6A >> (decoded->opcode & 0x0F) & 1;
  }
}

bool x86_decode(const struct binary *binary, const unsigned char *bytes, size_t count,
                uint64_t address, struct instruction *found) {
  if (count > 1 && bytes[0] == LOCK_PREFIX) {
    *found = (struct instruction){.length = 1, .is_prefix = true};
    return true;
  }
  const struct binary_tables *tables = binary->tables;
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(tables->call.ZydisDecoderDecodeInstruction(&tables->quick_decoder, NULL, bytes,
                                                               count, &decoded)))
    return false;
  *found = (struct instruction){.length = decoded.length};
  classify(&decoded, found);
  uint64_t next = address + decoded.length;
  if (decoded.raw.imm[0].is_relative) {
    found->target = next + decoded.raw.imm[0].value.u;
  } else if ((decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded.raw.modrm.mod == 0 &&
             decoded.raw.modrm.rm == 5) {
    found->target = next + (uint64_t)decoded.raw.disp.value;
  } else if (binary->fixed && decoded.raw.imm[0].size >= 32 &&
             decoded.mnemonic == ZYDIS_MNEMONIC_MOV) {
    found->target = decoded.raw.imm[0].value.u;
    found->is_absolute = true;
  }
  return true;
}

bool x86_decode_fully(const struct binary *binary, const unsigned char *bytes, size_t count,
                      struct x86_instruction *found) {
  const struct binary_tables *tables = binary->tables;
  return ZYAN_SUCCESS(tables->call.ZydisDecoderDecodeFull(&tables->full_decoder, bytes, count,
                                                          &found->decoded, found->operands));
}

/* The jump may follow `endbr64` and, from mold, a load of the stub's number. */
unsigned x86_plt_stub(const struct binary *binary, uint64_t address, uint64_t *slot) {
  size_t count;
  const unsigned char *bytes = binary_bytes(binary, address, &count);
  count = MIN(count, PLT_ENTRY - address % PLT_ENTRY);
  struct instruction found;
  for (size_t at = 0;
       at < count && x86_decode(binary, bytes + at, count - at, address + at, &found);) {
    at += found.length;
    if (found.kind == INSTRUCTION_JUMP && found.is_indirect) {
      *slot = found.target;
      return at > SHORT_PLT_ENTRY ? PLT_ENTRY : SHORT_PLT_ENTRY;
    }
    if (found.kind != INSTRUCTION_PLAIN)
      break;
  }
  return SHORT_PLT_ENTRY;
}

static bool decode_at(const struct x86_code *code, uint32_t index, struct x86_instruction *found) {
  const struct instruction *instruction = &code->instructions[index];
  return x86_decode_fully(code->binary, code->bytes + instruction->offset, instruction->length,
                          found);
}

/* One bit for each general register, in any of its widths; 0 for any other. */
static uint32_t register_bit(const struct x86_code *code, ZydisRegister part) {
  ZydisRegister whole =
      code->binary->tables->call.ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
  return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
             ? 1U << (whole - ZYDIS_REGISTER_RAX)
             : 0;
}

static uint32_t written_registers(const struct x86_code *code, uint32_t index) {
  const uint32_t known = 1U << 31;
  struct x86_instruction found;
  if (code->written[index] == 0) {
    code->written[index] = known;
    unsigned count = decode_at(code, index, &found) ? found.decoded.operand_count : 0;
    for (unsigned i = 0; i < count; i++)
      if (found.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
          (found.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        code->written[index] |= register_bit(code, found.operands[i].reg.value);
  }
  return code->written[index] & ~known;
}

/* One more than the index of the last instruction before `index` that wrote the register, or 0. The
 * latest search is remembered, so that many jumps through one register cost one walk. */
static uint32_t after_writer(struct x86_code *code, unsigned number, uint32_t index) {
  struct writer_search *latest = &code->searches[number];
  uint32_t at = index;
  while (at > 0 && (at > latest->from || at < latest->found) &&
         !(written_registers(code, at - 1) >> number & 1))
    at--;
  if (at >= latest->found && at <= latest->from)
    at = latest->found;
  if (index > latest->from)
    *latest = (struct writer_search){index, at};
  return at;
}

/* Moves `*index` back to the last instruction that wrote one of the registers, and decodes it. */
static bool find_writer(struct x86_code *code, uint32_t registers, uint32_t *index,
                        struct x86_instruction *found) {
  uint32_t after = 0;
  for (; registers; registers &= registers - 1) {
    uint32_t own = after_writer(code, (unsigned)__builtin_ctz(registers), *index);
    after = MAX(after, own);
  }
  *index = after - 1;
  return after > 0 && decode_at(code, *index, found);
}

static bool is_load(const struct x86_instruction *found, ZydisMnemonic mnemonic) {
  return found->decoded.mnemonic == mnemonic &&
         found->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static bool has_segment(const ZydisDecodedOperand *operand) {
  return operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
}

/* lea TABLE(%rip), A; movslq (A, INDEX, 4), B; and at `index` an addition of A and B. */
static struct jump_source find_distances(struct x86_code *code, uint32_t index,
                                         uint32_t registers) {
  struct x86_instruction found;
  const ZydisDecodedOperand *source = &found.operands[1];
  if (!find_writer(code, registers, &index, &found) || !is_load(&found, ZYDIS_MNEMONIC_MOVSXD))
    return (struct jump_source){JUMP_UNKNOWN};
  uint32_t base = registers & ~register_bit(code, found.operands[0].reg.value);
  if (register_bit(code, source->mem.base) != base || source->mem.scale != 4 ||
      source->mem.disp.value != 0 || has_segment(source) ||
      !find_writer(code, base, &index, &found) || !is_load(&found, ZYDIS_MNEMONIC_LEA) ||
      source->mem.base != ZYDIS_REGISTER_RIP)
    return (struct jump_source){JUMP_UNKNOWN};
  return (struct jump_source){JUMP_THROUGH_DISTANCES, code->instructions[index].target, index};
}

struct jump_source x86_jump_source(struct x86_code *code, uint32_t jump) {
  const struct jump_source unknown = {JUMP_UNKNOWN};
  struct x86_instruction found;
  uint32_t index = jump;
  if (!decode_at(code, jump, &found))
    return unknown;
  const ZydisDecodedOperand *memory = &found.operands[0];
  if (memory->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    uint32_t destination = register_bit(code, memory->reg.value);
    if (!find_writer(code, destination, &index, &found))
      return unknown;
    memory = &found.operands[1];
    if (found.decoded.mnemonic == ZYDIS_MNEMONIC_ADD && found.decoded.operand_width == 64 &&
        memory->type == ZYDIS_OPERAND_TYPE_REGISTER) {
      uint32_t addend = register_bit(code, memory->reg.value);
      return addend == destination ? unknown : find_distances(code, index, destination | addend);
    }
    if (!is_load(&found, ZYDIS_MNEMONIC_MOV))
      return unknown;
  }
  bool relative = memory->mem.base == ZYDIS_REGISTER_RIP;
  if (has_segment(memory) || (memory->mem.base != ZYDIS_REGISTER_NONE && !relative))
    return unknown;
  uint64_t address = relative ? code->instructions[index].target : (uint64_t)memory->mem.disp.value;
  if (index == jump && memory->mem.index == ZYDIS_REGISTER_NONE)
    return (struct jump_source){JUMP_THROUGH_POINTER, address, index};
  return memory->mem.scale == 8 ? (struct jump_source){JUMP_THROUGH_POINTERS, address, index}
                                : unknown;
}
