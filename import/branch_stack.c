/* Nearly every byte of a large input passes through here. No step checks for the end of the text:
 * each stops at the newline that follows it. */
#include "import/branch_stack.h"

#include "io/words.h"

enum { SHORTEST_REST = sizeof "-/-/0" - 1 };

/* With the field `dso`, perf puts "(PATH)" after each address. */
static const char *skip_file(const char *at) {
  if (*at != '(')
    return NULL;
  for (; *at != '\n'; at++)
    if (at[0] == ')' && at[1] == '/')
      return at + 2;
  return NULL;
}

/* Each of these returns where the next field starts, or NULL. */
static inline const char *take_address(const char *at, uint64_t *address) {
  if (at[0] != '0' || (at[1] | 0x20) != 'x')
    return NULL;
  unsigned digits = scan_run(scan_hex_bits(scan_load(at + 2)));
  if (digits == 0)
    return NULL;
  *address = scan_hex(at + 2, digits);
  at += 2 + digits;
  return *at == '/' ? at + 1 : skip_file(at);
}

/* Arm's SPE adds "N" for a branch that was not taken, whose target is the next instruction. */
static inline const char *take_flag(const char *at, bool *mispredicted) {
  *mispredicted = *at == 'M';
  if (!(*mispredicted | (*at == 'P') | (*at == '-')))
    return NULL;
  if (at[1] == '/')
    return at + 2;
  return at[1] == 'N' && at[2] == '/' ? at + 3 : NULL;
}

static inline const char *take_rest(const char *start) {
  const char *at = start;
  for (unsigned run = 16; run == 16; at += run)
    run = scan_run(SCAN_BITS(scan_load(at) > ' '));
  if (at - start < SHORTEST_REST)
    return NULL;
  while (*at == ' ' || *at == '\t')
    at++;
  return at;
}

static inline const char *take_branch(const char *at, struct branch *branch) {
  if (!(at = take_address(at, &branch->from)) || !(at = take_address(at, &branch->to)) ||
      !(at = take_flag(at, &branch->mispredicted)))
    return NULL;
  return take_rest(at);
}

bool branch_stack_parse(struct line text, branch_stack *stack, struct error *err) {
  const char *end = text.text + text.length;
  size_t count = 0;
  for (const char *at = text.text, *next; at < end; at = next) {
    if (count == LONGEST_BRANCH_STACK)
      return error_set(err, "the stack has more than the limit of %d branches",
                       LONGEST_BRANCH_STACK);
    ARRAY_RESERVE(*stack, count + 1);
    struct branch *branch = &stack->items[count];
    if (!(next = take_branch(at, branch))) {
      struct line rest = {at, (size_t)(end - at)}, word = word_take(&rest);
      return error_set(err, "expected a branch such as 0x4010c4/0x4012e0/P/-/-/0, found '%.*s'",
                       QUOTED(word));
    }
    count += branch->from < KERNEL_START && branch->to < KERNEL_START;
  }
  stack->count = count;
  return true;
}
