/* Registers, stack slots, addresses and the order of instructions change with every build. What
 * lasts is opcodes, constants, offsets into structures, names, strings, and which result feeds
 * which instruction. So each value gets a hash of how it was made, and copies pass it on. */
#include "match/code/features.h"

#include "match/names.h"

enum feature_kind {
  FEATURE_OPCODE,
  FEATURE_CONSTANT,
  FEATURE_LOAD,
  FEATURE_STORE,
  FEATURE_NAME,
  FEATURE_INPUTS,  /* An instruction with those that made its inputs. */
  FEATURE_HISTORY, /* With all that led to them. */
  FEATURE_CONDITION,
  FEATURE_DECISION, /* A condition with what made its inputs. */
  FEATURE_DECISION_HISTORY,
  FEATURE_SOURCE_FUNCTION,
  FEATURE_LINE,
  FEATURE_DECISION_LINE,
};

static const uint8_t WEIGHTS[] = {
    [FEATURE_OPCODE] = 4,
    [FEATURE_CONSTANT] = 4,
    [FEATURE_LOAD] = 4,
    [FEATURE_STORE] = 4,
    [FEATURE_NAME] = 16,
    [FEATURE_INPUTS] = 2,
    [FEATURE_HISTORY] = 2,
    [FEATURE_CONDITION] = 8,
    [FEATURE_DECISION] = 8,
    [FEATURE_DECISION_HISTORY] = 4,
    [FEATURE_SOURCE_FUNCTION] = 2,
    [FEATURE_LINE] = 4,
    [FEATURE_DECISION_LINE] = 12,
};

enum { REGISTERS = 128 };
/* Lines are looked up for branches, calls and every few other instructions, to this depth. */
enum { LINE_STEP = 4, INLINE_DEPTH = 4 };

/* Zero is a value that came from elsewhere. */
struct value {
  uint32_t maker;   /* The instruction that made it. */
  uint32_t history; /* That, and the histories of its inputs. */
};

/* The last instruction that set the flags. */
struct comparison {
  struct value inputs;
  bool with_constant;
  int64_t constant;
};

struct describer {
  const struct binary_matching *matching;
  enum side side;
  const indirect_call_list *seen;
  uint32_t function, since_line;
  struct bags *bags; /* NULL while it only follows values. */
  struct value registers[REGISTERS];
  struct comparison comparison;
};

static uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t mixed = (a * 0x9E3779B97F4A7C15U ^ b) * 0xD6E8FEB86659FD93U;
  return mixed ^ mixed >> 32;
}

static void add(struct describer *self, enum feature_kind kind, uint64_t key) {
  if (self->bags)
    bags_add(self->bags, self->side, mix(key, kind), WEIGHTS[kind]);
}

/* A hash of the function, variable or string that an instruction refers to, or 0. */
static uint64_t reference_key(const struct binary_matching *matching, enum side side,
                              const struct body_part *part, uint32_t index) {
  const struct instruction_shape *shape = &part->shapes[index];
  const struct instruction *instruction = &part->cfg->instructions[index];
  uint32_t callee = known_callee(part, index);
  if (callee != NO_FUNCTION)
    return matching->keys[side][callee];
  if (instruction->is_tail_call && !instruction->is_indirect)
    return 0;
  if (shape->string)
    return hash_bytes(shape->string, strnlen(shape->string, 64));
  return shape->symbol ? name_common_key(shape->symbol) : 0;
}

static struct value read_operand(struct describer *self, const struct operand *operand,
                                 uint64_t reference) {
  if (operand->kind == OPERAND_REGISTER)
    return self->registers[operand->reg];
  if (operand->kind == OPERAND_STACK)
    return (struct value){0};
  uint32_t maker = (uint32_t)mix(
      operand->kind, operand->kind == OPERAND_ADDRESS ? reference : (uint64_t)operand->value);
  if (operand->kind != OPERAND_MEMORY)
    return (struct value){maker, maker};
  maker = (uint32_t)mix(maker, operand->size << 8 | operand->scale);
  uint32_t address =
      self->registers[operand->reg].history + self->registers[operand->index].history;
  return (struct value){maker, (uint32_t)mix(maker, address)};
}

/* Puts "x < 5" and "x <= 4" alike, and "a < b" and "b > a". */
static struct decision decide(struct describer *self, enum condition condition) {
  struct comparison comparison = self->comparison;
  struct decision decision = {.family = (uint8_t)(condition / 2), .inverted = condition & 1};
  if (condition / 2 == CONDITION_NEGATIVE / 2) {
    decision.family = CONDITION_LESS / 2;
    comparison.with_constant = true;
  } else if (decision.family == CONDITION_GREATER / 2 || decision.family == CONDITION_ABOVE / 2) {
    decision.family--;
    decision.inverted ^= comparison.with_constant;
    comparison.constant = (int64_t)((uint64_t)comparison.constant + comparison.with_constant);
  }
  if (decision.family > CONDITION_EQUAL / 2 && comparison.with_constant)
    decision.family += CONDITION_NO_PARITY;
  decision.is_rare = decision.family == CONDITION_EQUAL / 2 && comparison.constant != 0;
  uint64_t test = mix(decision.family, (uint64_t)comparison.constant);
  decision.key = mix(test, comparison.inputs.maker);
  add(self, FEATURE_CONDITION, test);
  add(self, FEATURE_DECISION, decision.key);
  add(self, FEATURE_DECISION_HISTORY, mix(test, comparison.inputs.history));
  return decision;
}

/* Lines count from their function's start, so that an edit elsewhere in the file shifts none. */
static void add_source(struct describer *self, uint64_t address, bool decides) {
  struct source_line frames[INLINE_DEPTH];
  size_t count =
      source_lines_stack(self->matching->lines[self->side], address, frames, INLINE_DEPTH);
  uint64_t stack = 0;
  for (size_t i = 0; i < count && frames[i].function && frames[i].line; i++) {
    uint64_t function = name_common_key(frames[i].function);
    stack = mix(stack, mix(function, frames[i].line - frames[i].function_line));
    if (i == 0)
      add(self, FEATURE_SOURCE_FUNCTION, function);
    add(self, decides ? FEATURE_DECISION_LINE : FEATURE_LINE, stack);
  }
}

static int compare_calls(const void *instruction, const void *call) {
  return COMPARE(*(const uint32_t *)instruction, ((const struct indirect_call *)call)->instruction);
}

static void add_seen_callees(struct describer *self, uint32_t instruction) {
  const struct indirect_call *call =
      self->seen && self->seen->count
          ? bsearch(&instruction, self->seen->items, self->seen->count, sizeof *call, compare_calls)
          : NULL;
  if (call)
    add(self, FEATURE_NAME, self->matching->keys[self->side][call->callee]);
}

static void describe_instruction(struct describer *self, const struct body_part *part,
                                 uint32_t index, struct decision *decision) {
  const struct instruction_shape *shape = &part->shapes[index];
  const struct instruction *instruction = &part->cfg->instructions[index];
  bool matters = instruction_matters(part, index);
  if (!matters && !shape->is_move)
    return;
  uint64_t reference = matters ? reference_key(self->matching, self->side, part, index) : 0;
  uint64_t operation = mix(shape->opcode, reference);
  struct comparison compared = {0};
  struct value inputs = {0};
  bool branches = instruction->kind == INSTRUCTION_BRANCH, reads = false;
  for (unsigned i = 0; i < shape->operand_count; i++) {
    const struct operand *operand = &shape->operands[i];
    struct value value = read_operand(self, operand, reference);
    if (operand->kind == OPERAND_MEMORY) {
      add(self, operand->is_written ? FEATURE_STORE : FEATURE_LOAD, value.maker);
      operation = mix(operation, operand->is_written ? value.maker : 0);
    }
    if (operand->kind == OPERAND_CONSTANT) {
      add(self, FEATURE_CONSTANT, mix(shape->opcode, value.maker));
      operation = mix(operation, value.maker);
      compared.with_constant = true;
      compared.constant = operand->value;
    } else if ((operand->is_written && !operand->is_read) ||
               (branches && operand->kind == OPERAND_ADDRESS)) {
      continue;
    } else if (i > 0 && operand->kind == OPERAND_REGISTER &&
               shape->operands[i - 1].kind == OPERAND_REGISTER && shape->operands[i - 1].is_read &&
               shape->operands[i - 1].reg == operand->reg) {
      compared.with_constant = true; /* "test %eax,%eax" compares with 0. */
    } else {
      inputs.maker += value.maker;
      inputs.history += value.history;
      reads = true;
    }
  }
  struct value result = inputs;
  if (!shape->is_move || !reads)
    result = (struct value){(uint32_t)operation, (uint32_t)mix(operation, inputs.history)};
  for (unsigned i = 0; i < shape->operand_count; i++)
    if (shape->operands[i].kind == OPERAND_REGISTER && shape->operands[i].is_written &&
        shape->operands[i].reg)
      self->registers[shape->operands[i].reg] = result;
  if (shape->sets_flags || (branches && reads)) {
    compared.inputs = inputs;
    if (!branches && shape->operand_count > 0 && shape->operands[0].is_written)
      compared = (struct comparison){result, true};
    self->comparison = compared;
  }
  if (branches)
    *decision = decide(self, shape->condition);
  if (reference)
    add(self, FEATURE_NAME, reference);
  if (instruction->is_indirect && part->caller == CFG_NONE && part->cfg->function == self->function)
    add_seen_callees(self, index);
  if (matters && self->bags && self->matching->lines[NEW] &&
      (instruction->kind != INSTRUCTION_PLAIN || self->since_line++ % LINE_STEP == 0))
    add_source(self, part->cfg->address + instruction->offset, branches);
  if (!matters || branches)
    return;
  /* Which registers outlive a call is the compiler's choice, so all count as its result. */
  for (size_t i = 1; instruction->kind == INSTRUCTION_CALL && i < REGISTERS; i++)
    self->registers[i] = result;
  if (!shape->is_move)
    add(self, FEATURE_OPCODE, shape->opcode);
  if (inputs.maker)
    add(self, FEATURE_INPUTS, mix(operation, inputs.maker));
  if (inputs.history != inputs.maker)
    add(self, FEATURE_HISTORY, mix(operation, inputs.history));
}

static struct decision describe_unit(struct describer *self, const struct units *units,
                                     uint32_t unit) {
  const struct body *body = units->body;
  struct decision decision = {0};
  for (uint32_t n = units->list.items[unit].first_node; n != CFG_NONE; n = units->next_nodes[n]) {
    const struct body_node *node = &body->nodes.items[n];
    for (uint32_t i = 0; i < node->instruction_count; i++)
      describe_instruction(self, &body->parts.items[node->part], node->first_instruction + i,
                           &decision);
  }
  return decision;
}

void describe_units(const struct binary_matching *matching, enum side side, struct units *units,
                    const bool *eligible, const indirect_call_list *seen, struct bags *bags) {
  for (uint32_t u = 0; u < units->list.count; u++) {
    if (eligible && !eligible[u]) {
      bags_close(bags, side);
      continue;
    }
    struct describer self = {matching, side, seen, units->body->parts.items[0].cfg->function};
    struct unit *unit = &units->list.items[u];
    /* The values that come in are known if they come from one branch. */
    if (unit->neighbours[BACKWARD].count == 1) {
      uint32_t before = unit->neighbours[BACKWARD].units[0];
      if (unit_end(units, before)->link_count == 2)
        describe_unit(&self, units, before);
    }
    self.bags = bags;
    unit->decision = describe_unit(&self, units, u);
    bags_close(bags, side);
  }
}

void describe_function(const struct binary_matching *matching, enum side side, uint32_t function,
                       const bool *blocks, key_list *keys) {
  struct body body = {0};
  body_add(&body, matching->binaries[side], function, CFG_NONE, CFG_NONE);
  for (size_t p = 0; p < body.parts.count; p++) {
    const struct body_part *part = &body.parts.items[p];
    for (uint32_t i = 0; i < part->cfg->instruction_count; i++) {
      if (!instruction_matters(part, i) ||
          (blocks &&
           (p > 0 || !blocks[cfg_block_containing(part->cfg, part->cfg->instructions[i].offset)])))
        continue;
      const struct instruction_shape *shape = &part->shapes[i];
      uint64_t key = mix(shape->opcode, reference_key(matching, side, part, i));
      for (unsigned k = 0; k < shape->operand_count; k++)
        if (shape->operands[k].kind == OPERAND_CONSTANT ||
            shape->operands[k].kind == OPERAND_MEMORY)
          key = mix(key, (uint64_t)shape->operands[k].value);
      *ARRAY_PUSH(*keys) = mix(key, shape->condition / 2);
    }
  }
  body_free(&body);
}
