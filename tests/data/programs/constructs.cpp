// Every construct that shapes a control flow graph, for comparing graphs with llvm-bolt's.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#define APART extern "C" __attribute__((noinline, used))

static volatile int sink;
static std::atomic<int> counter;

APART int leaf(int x) { return x * 3 + sink; }
extern "C" int leaf_alias(int) __attribute__((alias("leaf")));
__attribute__((noinline, used)) static int local(int x) asm("local");
static int local(int x) { return x + sink; }
APART __attribute__((cold)) void rarely(int x) { std::fprintf(stderr, "rarely %d\n", x); }

APART int jump_table(int x) {
  switch (x) {
  case 0: return leaf(x) + 1;
  case 1: return local(x) * 5;
  case 2: sink = 7; return 9;
  case 3: sink += 2; return leaf(4) - 1;
  case 4: return sink ^ 77;
  case 6: return local(leaf(x));
  default: return -1;
  }
}

APART int table_in_loop(const char *text) {
  for (int total = 0;; text++)
    switch (*text & 7) {
    case 0: return total;
    case 1: total += leaf(total); break;
    case 2: total -= sink; break;
    case 3: total ^= local(total); break;
    case 4: sink = total; break;
    case 5: rarely(total); break;
    default: __builtin_unreachable();
    }
}

APART int computed_goto(const unsigned char *code) {
  static const void *const labels[] = {&&stop, &&add, &&twice};
  int value = 0;
  goto *labels[*code++];
add:
  value += sink + 1;
  goto *labels[*code++];
twice:
  value = leaf(value);
  goto *labels[*code++];
stop:
  return value;
}

APART int with_cold_part(int x) {
  if (__builtin_expect(x == 77, 0)) {
    rarely(x);
    x = leaf(x) + local(x);
  }
  return leaf(x) + 2;
}

APART void thrower(int x) {
  if (x % 50 == 0)
    throw std::runtime_error("fifty");
}

struct guard {
  ~guard() { sink = sink + 1; }
};

APART int catcher(int x) {
  try {
    guard held;
    thrower(x);
    thrower(x + 1);
  } catch (const std::exception &) {
    return 1;
  }
  return 0;
}

APART int recursive(int x) { return x < 2 ? x : recursive(x - 1) + sink + recursive(x - 2) * 3; }
APART int tail_call(int x) { return x & 1 ? leaf(x) : local(x); }
APART int through_pointer(int (*function)(int), int x) { return x ? function(x) : 0; }

APART int trapping(int x) {
  if (x < 0)
    __builtin_trap();
  return counter.fetch_add(x);
}

static inline __attribute__((always_inline)) int inlined(int x) {
  return x * sink; // the inlined line
}

APART int inliner(int x) {
  return leaf(inlined(x)) + 1; // the inlining line
}

#ifdef __x86_64__
APART __attribute__((target("avx512f"))) void wide(float *numbers, int count) {
  typedef float vector __attribute__((vector_size(64), aligned(4)));
  for (int i = 0; i < count; i++)
    ((vector *)numbers)[i] *= 2;
}

// A second entry with a symbol, and one that only a neighbour's jump reveals.
asm(".text\n"
    ".globl borrower, two_entries, second_entry\n"
    ".type borrower, @function\n.type two_entries, @function\n.type second_entry, @function\n"
    "borrower: add $5, %edi\n jmp 1f\n .size borrower, . - borrower\n"
    "two_entries: inc %edi\n"
    "second_entry: inc %edi\n"
    "1: mov %edi, %eax\n ret\n .size two_entries, . - two_entries\n");
#else
// Data among the code.
asm(".text\n.globl two_entries\n.type two_entries, %function\n"
    "two_entries: ldr w1, 1f\n cbz w0, 2f\n b 2f\n"
    "1: .word 0x14000000\n"
    "2: add w0, w0, w1\n ret\n .size two_entries, . - two_entries\n");
#endif
extern "C" int two_entries(int);

int main(int argc, char **) {
  static const unsigned char code[] = {1, 2, 1, 1, 2, 0};
  unsigned total = 0;
  for (int i = 0; i < 100 * argc; i++) {
    total += jump_table(i % 8) + table_in_loop("1234") + computed_goto(code) + with_cold_part(i);
    total += catcher(i) + recursive(i % 7) + tail_call(i) + trapping(i) + inliner(i);
    total += through_pointer(i % 3 ? leaf_alias : local, i) + two_entries(i);
  }
  std::printf("total %u\n", total);
}
