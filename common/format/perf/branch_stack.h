/* The text of one sample's branch stack: "0xFROM/0xTO/FLAG/REST ...", newest first. */
#ifndef FORMAT_PERF_BRANCH_STACK_H
#define FORMAT_PERF_BRANCH_STACK_H
#include "format/perf/stream.h"

typedef ARRAY(struct perf_branch) branch_stack;

/* Replaces the contents of `stack`. `text` is the trimmed end of a line of an input. The error
 * holds the reason only. */
bool branch_stack_parse(struct line text, branch_stack *stack, struct error *err);
#endif
