/* Imports perf.data or its text for a made-up position-independent binary with two segments. */
#include "tests/fuzz/fuzz.h"

#include "import/recording.h"
#include "import/result.h"

#include <elf.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct segment segments[] = {{0x1000, 0x1000, 0x1000, 0x1000}, {0x5000, 0x800, 0x4000, 0x1000}};
  struct elf_symbol functions[] = {
      {0x1000, 0x200, "main"}, {0x1200, 0x80, "odd name/1"}, {0x5000, 0x100, "far"}};
  struct elf_symbol tables[] = {{0x7000, 0x100, "table"}};
  const struct binary binary = {"app",
                                "0123456789abcdef0123456789abcdef01234567",
                                EM_X86_64,
                                .segments = {segments, COUNT_OF(segments)},
                                .functions = {functions, COUNT_OF(functions)},
                                .code_symbols = {functions, COUNT_OF(functions)},
                                .data = {tables, COUNT_OF(tables)}};
  const struct import_settings settings = {&binary, .code_problem = "made up",
                                           .release = size % 2 ? 22 : 0};
  struct counts counts = {0};
  string_list messages = {0};
  struct error err;
  struct listed_file file = {fuzz_file(data, size)};
  if (recordings_read(&(struct file_list){{&file, 1}}, &settings, 1, &counts, &messages, &err))
    profile_free(result_build(&counts, &settings, &messages, &messages, &err));
  counts_free(&counts);
  strings_free(&messages);
  return 0;
}
