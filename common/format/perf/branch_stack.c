/* Nearly every byte of a large input passes through here. No step checks for the end of the text:
 * each stops at the newline that follows it. A branch's end is found apart from its fields, so that
 * the processor can begin the next branch while it still works on this one. */
#include "format/perf/branch_stack.h"

enum { SHORTEST_REST = sizeof "-/-/0" - 1, LONGEST_BRANCH_STACK = 4 << 20 };

typedef signed char signed_vector __attribute__((vector_size(16)));
typedef uint16_t digit_pairs __attribute__((vector_size(16)));
typedef unsigned char number_bytes __attribute__((vector_size(8)));

static inline const char *next_blank(const char *at) {
  for (;; at += 16) {
    uint32_t bits = SCAN_BITS((signed_vector)scan_load(at) < '!');
    if (bits)
      return at + (unsigned)__builtin_ctz(bits);
  }
}

/* Marks the bytes from `first` to `last`, with one signed comparison. */
static inline scan_vector within(scan_vector bytes, unsigned char first, unsigned char last) {
  signed_vector moved = (signed_vector)(bytes + (unsigned char)(127 - last));
  return (scan_vector)(moved > (signed char)(126 - (last - first)));
}

/* "0x" and 1 to 16 digits, checked and converted in one pass. Returns their end, or NULL. */
static inline const char *take_address(const char *at, uint64_t *address) {
  if (((uint16_t)scan_word(at) | 0x2000) != ('x' << 8 | '0'))
    return NULL;
  scan_vector bytes = scan_load(at + 2), letters = within(bytes | 0x20, 'a', 'f');
  size_t digits = scan_run(scan_bits(letters | within(bytes, '0', '9')));
  if (digits == 0)
    return NULL;
  digit_pairs pairs = (digit_pairs)((bytes + (letters & 9)) & 15);
  number_bytes packed = __builtin_convertvector((pairs << 12 | pairs) >> 8, number_bytes);
  *address = __builtin_bswap64((uint64_t)packed) >> (-4 * digits & 63);
  return at + 2 + digits;
}

/* Tells the second address or the flag from more of a path such as "/opt/app (old)/bin". */
static bool starts_field(const char *at) {
  return memcmp(at, "0x", 2) == 0 || (strchr("PM-", *at) && at[1 + (at[1] == 'N')] == '/');
}

/* With the field `dso`, perf puts "(PATH)" after each address, in newer versions after a blank. So
 * this moves the branch's `*end`. Returns the start of the next field, or NULL. */
static const char *skip_file(const char *at, const char **end) {
  at += *at == ' ';
  if (*at != '(')
    return NULL;
  for (; *at != '\n'; at++) {
    if (at[0] == ')' && at[1] == '/' && starts_field(at + 2)) {
      *end = next_blank(at);
      return at + 2;
    }
  }
  return NULL;
}

static inline const char *take_place(const char *at, uint64_t *address, const char **end) {
  if (!(at = take_address(at, address)))
    return NULL;
  return __builtin_expect(*at == '/', 1) ? at + 1 : skip_file(at, end);
}

/* Arm's SPE adds "N" for a branch that was not taken, whose target is the next instruction. */
static inline const char *take_flag(const char *at, struct perf_branch *branch) {
  static const bool is_flag[256] = {['P'] = true, ['M'] = true, ['-'] = true};
  branch->flags = *at == 'M' ? PERF_MISPREDICTED : 0;
  if (!is_flag[(unsigned char)*at])
    return NULL;
  if (__builtin_expect(at[1] == '/', 1))
    return at + 2;
  return at[1] == 'N' && at[2] == '/' ? at + 3 : NULL;
}

/* Returns the start of the next branch, or NULL. */
static inline const char *take_branch(const char *at, struct perf_branch *branch) {
  const char *end = next_blank(at);
  uint64_t from, to;
  if (!(at = take_place(at, &from, &end)) || !(at = take_place(at, &to, &end)) ||
      !(at = take_flag(at, branch)) || end - at < SHORTEST_REST)
    return NULL;
  branch->from = from;
  branch->to = to;
  if (memcmp(end, "  0x", 4) == 0)
    return end + 2;
  while (*end == ' ' || *end == '\t')
    end++;
  return end;
}

bool branch_stack_parse(struct line text, branch_stack *stack, struct error *err) {
  enum { SHORTEST_BRANCH = sizeof "0x1/0x2/P/" - 1 + SHORTEST_REST };
  if (text.length > LONGEST_BRANCH_STACK)
    return error_set(err, "the branch stack is longer than the limit of %d MiB",
                     LONGEST_BRANCH_STACK >> 20);
  ARRAY_RESERVE(*stack, text.length / SHORTEST_BRANCH + 1);
  struct perf_branch *kept = stack->items;
  const char *end = text.text + text.length;
  for (const char *at = text.text, *next; at < end; at = next) {
    if (!(next = take_branch(at, kept++))) {
      struct line rest = {at, (size_t)(end - at)}, word = word_take(&rest);
      return error_set(err, "expected a branch such as 0x4010c4/0x4012e0/P/-/-/0, found '%.*s'",
                       QUOTED(word));
    }
  }
  stack->count = (size_t)(kept - stack->items);
  return true;
}
