/* The target for fdata, YAML and pre-aggregated text; the seeds lead it into one of the readers. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_round_trip(data, size);
  return 0;
}
