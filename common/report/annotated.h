/* A function's instructions, each with what a profile and the debug information say of it. */
#ifndef REPORT_ANNOTATED_H
#define REPORT_ANNOTATED_H
#include "binary/source_lines.h"
#include "locate/counts.h"
#include "report/demangle.h"

struct annotated_instruction {
  uint64_t count;            /* How often it ran, or its samples. Padding has none. */
  struct source_line source; /* `file` is NULL if no line is known. */
  const char *text;          /* After annotated_add_text(); not escaped. */
  /* The edges and the calls that start at it: runs of the graph's edges and of the counts' calls.
   */
  uint32_t first_edge, edge_count, first_call, call_count;
};

struct annotated_function {
  uint32_t function; /* An index into the profile's functions. */
  struct function_counts counts;
  /* Parallel to the graph's instructions. NULL unless the counts fit. */
  struct annotated_instruction *instructions;
  struct arena arena;
};

/* For the profile's function with this index. `lines` may be NULL. True if the counts fit;
 * otherwise `counts` has the reason. Either way, release it with annotated_free(). */
bool annotate(const struct locator *locator, struct source_lines *lines, uint32_t function,
              struct annotated_function *annotated);
/* Disassembles a function that fits, with the names of other symbols in `style`. */
void annotated_add_text(struct annotated_function *annotated, enum name_style style);
/* What leaves the instruction by its edges and calls: its part of the function's weight. */
uint64_t annotated_transfers(const struct annotated_function *annotated, uint32_t instruction);
void annotated_free(struct annotated_function *annotated);
#endif
