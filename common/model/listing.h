/* A function as llvm-bolt printed it, less what changes without a real change: label numbers,
 * addresses, offsets, padding, the numbers of local symbols and the release's own spellings. */
#ifndef MODEL_LISTING_H
#define MODEL_LISTING_H
#include "model/profile.h"

/* A block's label is this and the block's id. */
#define LISTING_LABEL ".L"

struct listing_instruction {
  uint32_t start; /* Of its line in the text. */
  uint32_t block;
  const char *source; /* "FILE:LINE", or NULL. It is kept out of the text, since lines shift. */
};

struct listing {
  const char *text; /* Whole lines, without the function's name; NUL-terminated, not escaped. */
  size_t length;
  const char *pass; /* "building cfg": what the title said that the dump came after. */
  const struct listing_instruction *instructions; /* In the order of the text. */
  size_t instruction_count;
};

/* For two functions from dumps: true if the code and the counts are the same, but for padding. */
static inline bool listing_equal(const struct function *a, const struct function *b) {
  return a->listing->length == b->listing->length &&
         memcmp(a->listing->text, b->listing->text, a->listing->length) == 0;
}
#endif
