/* Two releases of one program, for carrying profiles. It needs no C library, so that an emulator's
 * log of a run stays short. -DRELEASE=1 or 2 */
#ifndef RELEASE
#define RELEASE 1
#endif
#define APART __attribute__((noipa))
#if RELEASE == 1
#define INLINED_LATER APART
#define MOVED_TO_FRAGMENT
#else
#define INLINED_LATER static inline __attribute__((always_inline))
#define MOVED_TO_FRAGMENT __attribute__((cold))
#define old_name new_name
#define old_handler new_handler
#endif

volatile unsigned sink, rounds = 300;

APART void note_a(unsigned value) {
  sink += value;
}
APART void note_b(unsigned value) {
  sink ^= value;
}
APART MOVED_TO_FRAGMENT void note_often(unsigned value) {
  sink -= value;
}

APART void unchanged(unsigned value) {
  for (unsigned i = 0; i < value % 5; i++)
    if ((value + i) % 3 == 0)
      note_a(i);
}

INLINED_LATER void classify(unsigned value) {
  if (value % 7 == 1)
    note_a(701);
  else if (value & 0x30)
    note_b(702);
  sink = 703;
}

APART void inlines(unsigned value) {
  if (value % 10 != 0)
    classify(value);
  sink = 704;
}

APART void old_name(unsigned value) {
  if (RELEASE == 2 && value > 100000)
    note_b(801);
  while (value > 40) {
    value /= 3;
    if (value % 4 == 1)
      note_a(802);
  }
}

APART void splits(unsigned value) {
  if (value % 8 != 0) {
    note_often(901);
    if (value % 11 == 0)
      note_b(902);
  }
  sink = 903;
}

/* The compiler turns the branch round. */
APART void flips(unsigned value) {
  if (__builtin_expect(value % 16 == 3, RELEASE == 2))
    note_a(1001);
  else
    note_b(1002);
  sink = 1003;
}

APART void old_handler(unsigned value) {
  if (value % 9 == 2)
    note_a(1101);
  sink = value * 1102;
}

void (*volatile handlers[])(unsigned) = {note_a, old_handler, old_handler, old_handler};

APART void dispatches(unsigned value) {
  if (RELEASE == 2 && value > 100000)
    note_b(1201);
  handlers[value % 4](value);
  sink = 1202;
}

#if RELEASE == 1
APART void removed(unsigned value) {
  for (unsigned i = value % 6; i > 0; i--)
    sink = (unsigned)((double)sink / 1.25);
}
#endif

APART void run(void) {
  for (unsigned value = 0; value < rounds; value++) {
    unchanged(value);
    inlines(value);
    old_name(value);
    splits(value);
    flips(value);
    dispatches(value);
  }
}

void _start(void) { // NOLINT(bugprone-reserved-identifier): the linker starts here.
  run();
#if RELEASE == 1
  void (*volatile indirectly)(unsigned) = removed;
  for (unsigned value = 0; value < 60; value++)
    indirectly(value);
#endif
#ifdef __aarch64__
  __asm__ volatile("mov x0, 0; mov x8, 93; svc 0");
#else
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
#endif
  __builtin_trap();
}
