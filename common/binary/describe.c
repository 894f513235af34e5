#include "binary/describe.h"

#include "binary/code/describer.h"

#include <inttypes.h>
#include <stdio.h>

/* An instruction shows this much of a string. */
enum { QUOTED_LENGTH = 40 };

static void start(struct describer *describer, const struct cfg *cfg) {
  *describer = (struct describer){cfg, &cfg->binary->tables->call};
  if (cfg->binary->machine == EM_X86_64)
    x86_describer_start(describer);
  else
    aarch64_describer_start(describer);
}

static const struct elf_symbol *symbol_at(const struct binary *binary, uint64_t address) {
  const struct elf_symbol *slot = elf_symbol_at(&binary->tables->slots, address);
  return slot ? slot : binary_symbol_at(binary, address);
}

/* Returns the address that the instruction names, or 0. */
static uint64_t describe(struct describer *describer, const struct instruction *instruction,
                         struct instruction_shape *shape, char *text) {
  const struct cfg *cfg = describer->cfg;
  *shape = (struct instruction_shape){0};
  if (cfg->binary->machine == EM_X86_64)
    x86_describe(describer, instruction, shape, text);
  else
    aarch64_describe(describer, instruction, shape, text);
  uint64_t address = 0;
  for (unsigned i = 0; i < shape->operand_count && !shape->is_page; i++)
    if (shape->operands[i].kind == OPERAND_ADDRESS)
      address = (uint64_t)shape->operands[i].value;
  bool is_local = address - cfg->address < cfg->binary->functions.items[cfg->function].size;
  if (address != 0 &&
      (!is_local || (address == cfg->address && instruction->kind <= INSTRUCTION_CALL))) {
    const struct elf_symbol *symbol = symbol_at(cfg->binary, address);
    shape->symbol = symbol ? symbol->name : NULL;
    shape->string =
        instruction->kind == INSTRUCTION_PLAIN ? binary_string_at(cfg->binary, address) : NULL;
  }
  return address;
}

void cfg_shapes(const struct cfg *cfg, struct instruction_shape *shapes) {
  struct describer describer;
  start(&describer, cfg);
  for (uint32_t i = 0; i < cfg->instruction_count; i++)
    describe(&describer, &cfg->instructions[i], &shapes[i], NULL);
  aarch64_describer_end(&describer);
}

static void add_quoted(struct text *text, const char *string) {
  text_add_char(text, '"');
  size_t i = 0;
  for (; string[i] && i < QUOTED_LENGTH; i++) {
    const char *special = strchr("\n\t\"\\", string[i]);
    if (special)
      text_add_string(text, *special == '\n'   ? "\\n"
                            : *special == '\t' ? "\\t"
                            : *special == '"'  ? "\\\""
                                               : "\\\\");
    else
      text_add_char(text, string[i]);
  }
  text_add_string(text, string[i] ? "\"..." : "\"");
}

/* False if there is nothing better to say than the number. */
static bool add_name(struct text *text, const struct cfg *cfg,
                     const struct instruction_shape *shape, uint64_t address) {
  uint32_t block = cfg_block_at(cfg, address - cfg->address);
  /* Compilers' own labels for constants are numbered anew in each build. */
  if (shape->string && (!shape->symbol || strncmp(shape->symbol, "PG.L", 4) == 0)) {
    add_quoted(text, shape->string);
  } else if (shape->symbol) {
    uint64_t offset = address - symbol_at(cfg->binary, address)->address;
    text_add_string(text, shape->symbol);
    if (elf_symbol_at(&cfg->binary->tables->slots, address))
      text_add_string(text, "@GOT");
    if (offset != 0)
      text_add_format(text, "+0x%" PRIx64, offset);
  } else if (block != CFG_NONE) {
    text_add_format(text, ".L%" PRIu32, block);
  }
  return shape->string || shape->symbol || block != CFG_NONE;
}

void cfg_instruction_text(const struct cfg *cfg, uint32_t first, uint32_t count,
                          struct text *text) {
  struct describer describer;
  start(&describer, cfg);
  struct text name = {0};
  for (uint32_t i = first; i < first + count; i++) {
    char line[LONGEST_INSTRUCTION_TEXT] = "", number[24];
    struct instruction_shape shape;
    uint64_t address = describe(&describer, &cfg->instructions[i], &shape, line);
    name.length = 0;
    int length = snprintf(number, sizeof number, "0x%" PRIx64, address);
    const char *place = strstr(line, number);
    if (address == 0 || !add_name(&name, cfg, &shape, address))
      text_add_string(text, line);
    else if (place)
      text_add_format(text, "%.*s%s%s", (int)(place - line) - (place[-1] == '#'), line,
                      text_string(&name), place + length);
    else
      text_add_format(text, "%s  // %s", line, text_string(&name));
    text_add_char(text, '\n');
  }
  text_free(&name);
  aarch64_describer_end(&describer);
}
