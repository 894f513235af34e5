/* Load bases from mapping lines. The first two cases use the numbers of BOLT's own unit tests. */
#include "format/perf/line.h"
#include "import/processes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

struct mapping_case {
  const char *name;
  struct segment segments[2]; /* Address, size, offset and alignment. */
  const char *mappings[2];
  uint64_t base, size;
  const char *message;
};

static const struct mapping_case cases[] = {
    {"segments that agree",
     {{0x11da000, 0x10000, 0x11ca000, 0x10000}, {0x31d0000, 0x51ac82c, 0x31d0000, 0x200000}},
     {"0xabc0000000(0x1000000) @ 0x11c0000", "0xabc2000000(0x8000000) @ 0x31d0000"},
     0xabbee30000,
     0xb1d0000},
    {"segments with different bases",
     {{0x11da000, 0x10000, 0x11ca000, 0x10000}, {0x31d0000, 0x51ac82c, 0x31d0fff, 0x200000}},
     {"0xabc0000000(0x1000000) @ 0x11c0000", "0xabc2000000(0x8000000) @ 0x31d0000"},
     .message = "this segment puts the binary at base 0xabbee30fff but the one on line 1 at "
                "0xabbee30000; give the binary that was recorded"},
    {"the higher segment first",
     {{0x11da000, 0x10000, 0x11ca000, 0x10000}, {0x31d0000, 0x51ac82c, 0x31d0000, 0x200000}},
     {"0xabc2000000(0x8000000) @ 0x31d0000", "0xabc0000000(0x1000000) @ 0x11c0000"},
     0xabbee30000,
     0xb1d0000},
    {"two segments within one alignment",
     {{0x201000, 0x800, 0x1000, 0x200000}, {0x403000, 0x800, 0x3000, 0x200000}},
     {"0x70403000(0x1000) @ 0x3000", "0x70201000(0x1000) @ 0x1000"},
     0x70000000,
     0x404000},
    {"two segments in one page of the file",
     {{0x1600, 0x100, 0x600, 0x1000}, {0x2700, 0x100, 0x700, 0x1000}},
     {"0x70001000(0x1000) @ 0", "0x70002000(0x1000) @ 0"},
     0x70000000,
     0x3000},
    {"the same, the higher one first",
     {{0x1600, 0x100, 0x600, 0x1000}, {0x2700, 0x100, 0x700, 0x1000}},
     {"0x70002000(0x1000) @ 0", "0x70001000(0x1000) @ 0"},
     0x70000000,
     0x3000},
    {"one segment in two pieces",
     {{0x2000, 0x5000, 0x1000, 0x1000}},
     {"0x70005000(0x2000) @ 0x4000", "0x70002000(0x3000) @ 0x1000"},
     0x70000000,
     0x7000},
};

static bool map(struct processes *processes, const char *place, uint64_t line, struct error *err) {
  char text[256 + INPUT_PADDING] = {0};
  int length = snprintf(text, 256, "PERF_RECORD_MMAP2 5/5: [%s 103:01 7 0]: r-xp /app", place);
  struct perf_record record = {.line = line, .time = 1};
  assert_true(perf_parse_record((struct line){text, (size_t)length}, &record, err));
  return processes_map(processes, &record, err) == MAPPING_ADDED;
}

static void test_load_bases(void **state) {
  (void)state;
  for (const struct mapping_case *row = cases; row < cases + COUNT_OF(cases); row++) {
    struct segment segments[] = {row->segments[0], row->segments[1]};
    struct binary binary = {"app", .segments = {segments, segments[1].size ? 2 : 1}};
    struct processes processes = {&binary};
    struct error err = {0};
    bool ok =
        map(&processes, row->mappings[0], 1, &err) && map(&processes, row->mappings[1], 2, &err);
    const struct task *task = processes_find(&processes, 5);
    bool right = row->message ? !ok && strcmp(err.message, row->message) == 0
                              : ok && task->image_count == 1 && task->images[0].base == row->base &&
                                    task->images[0].size == row->size;
    processes_free(&processes);
    if (!right)
      fail_msg("%s: '%s'", row->name, err.message);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_load_bases)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
