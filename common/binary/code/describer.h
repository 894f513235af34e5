/* What differs between the two processors in describing instructions. Private to this folder. */
#ifndef BINARY_DESCRIBER_H
#define BINARY_DESCRIBER_H
#include "binary/cfg.h"
#include "binary/code/decode.h"
#include "binary/shape.h"

/* For one function, on one thread. */
struct describer {
  const struct cfg *cfg;
  const struct libraries *call;
  bool has_frame_pointer;
  ZydisFormatter formatter;
  csh capstone;
  cs_insn *decoded;
};

enum { LONGEST_INSTRUCTION_TEXT = 256 };

/* Each `describe` fills in a zeroed shape but for `symbol` and `string`. Unless `text` is NULL it
 * also writes the instruction there, with addresses in lower-case hex after "0x". */
void x86_describer_start(struct describer *describer);
void x86_describe(struct describer *describer, const struct instruction *instruction,
                  struct instruction_shape *shape, char *text);

void aarch64_describer_start(struct describer *describer);
void aarch64_describer_end(struct describer *describer);
void aarch64_describe(struct describer *describer, const struct instruction *instruction,
                      struct instruction_shape *shape, char *text);

/* The function whose first instructions set up the frame that this one uses. */
static inline const struct elf_symbol *describer_frame_owner(const struct describer *describer) {
  const struct cfg *cfg = describer->cfg;
  return &cfg->binary->functions.items[binary_whole_function(cfg->binary, cfg->function)];
}
#endif
