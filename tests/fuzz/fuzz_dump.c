/* Reads a log of function dumps, and pairs the profile with itself as boltprof-diff would. */
#include "tests/fuzz/fuzz.h"

#include "locate/open.h"
#include "match/block_match.h"
#include "match/match.h"

static void pair_with_itself(const struct profile *profile) {
  struct matching matching = match_functions(profile, profile);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    uint32_t partner = matching.partners[OLD][f].function;
    if (partner == NO_FUNCTION)
      abort();
    struct block_matching blocks =
        match_blocks(&matching, &profile->functions[f], &profile->functions[partner]);
    block_matching_free(&blocks);
  }
  matching_free(&matching);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  string_list warnings = {0};
  struct error err;
  struct profile *profile =
      profile_open(fuzz_file(data, size), (struct open_options){0}, &warnings, &err);
  if (profile && profile->header.format == FORMAT_DUMP)
    pair_with_itself(profile);
  profile_free(profile);
  strings_free(&warnings);
  return 0;
}
