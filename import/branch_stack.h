/* The branch stack of one sample: "0xFROM/0xTO/FLAG/REST ...", newest first. */
#ifndef IMPORT_BRANCH_STACK_H
#define IMPORT_BRANCH_STACK_H
#include "base/memory.h"
#include "io/input.h"

#define KERNEL_START 0xFFFF800000000000U

enum { LONGEST_BRANCH_STACK = 4 << 20 }; /* In bytes. */

struct branch {
  uint64_t from, to;
  bool mispredicted;
};

typedef ARRAY(struct branch) branch_stack;

/* Replaces the contents of `stack`, leaving out the branches that touch the kernel. `text` is the
 * trimmed end of a line of an input. The error holds the reason only. */
bool branch_stack_parse(struct line text, branch_stack *stack, struct error *err);
#endif
