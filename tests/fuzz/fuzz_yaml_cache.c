/* The YAML cache changes neither results nor errors. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const struct reader_options options[] = {{.no_yaml_cache = false}, {.no_yaml_cache = true}};
  struct outcome outcomes[2];
  struct text faults[2] = {{0}};
  for (int i = 0; i < 2; i++) {
    outcomes[i] = fuzz_merge(data, size, &options[i]);
    fuzz_list_faults(data, size, &options[i], &faults[i]);
  }
  fuzz_expect_same("messages", text_string(&outcomes[0].messages),
                   text_string(&outcomes[1].messages));
  fuzz_expect_same("profiles", text_string(&outcomes[0].written),
                   text_string(&outcomes[1].written));
  fuzz_expect_same("faults", text_string(&faults[0]), text_string(&faults[1]));
  for (int i = 0; i < 2; i++) {
    outcome_free(&outcomes[i]);
    text_free(&faults[i]);
  }
  return 0;
}
