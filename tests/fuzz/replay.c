/* Stands in for libFuzzer in ordinary builds: gives the target each file named, and then a fixed
 * series of edits of it. That makes every target a quick, seeded property test. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum { EDITED_BYTES_PER_FILE = 400000, MOST_EDITS_PER_FILE = 300 };

static size_t pick(unsigned short *state, size_t bound) {
  return (size_t)nrand48(state) % (bound + 1);
}

/* Replaces a short stretch with a troublesome word, or with another stretch of the same text. */
static void edit(unsigned short *state, struct text *text) {
  static const char *const words[] = {
      "",         " ",      "\n", "\r\n", "\t", "0",    "010",
      "0x",       "'",      "\"", "#",    ",",  ": ",   "- ",
      "[",        "}",      "\\", "\x01", "é",  "\xFF", "9999999999999999999",
      ", mis: 7", "\n---\n"};
  size_t at = pick(state, text->length), cut = pick(state, MIN(text->length - at, 3));
  size_t from = pick(state, text->length);
  struct text edited = {0};
  text_add(&edited, text_string(text), at);
  if (pick(state, 3) == 0)
    text_add(&edited, text->bytes + from, pick(state, MIN(text->length - from, 200)));
  else
    text_add_string(&edited, words[pick(state, COUNT_OF(words) - 1)]);
  text_add(&edited, text->bytes + at + cut, text->length - at - cut);
  text_free(text);
  *text = edited;
}

static bool replay(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  struct text seed = {0};
  for (size_t got; (got = fread(text_reserve(&seed, BUFSIZ), 1, BUFSIZ, file)) > 0;)
    seed.length += got;
  fclose(file);
  unsigned short state[3] = {1, 2, 3};
  size_t rounds = MIN(EDITED_BYTES_PER_FILE / (seed.length + 1), MOST_EDITS_PER_FILE);
  for (size_t round = 0; round <= rounds; round++) {
    struct text text = {0};
    text_add(&text, seed.bytes, seed.length);
    for (size_t edits = round ? 1 + round % 2 : 0; edits > 0; edits--)
      edit(state, &text);
    LLVMFuzzerTestOneInput((const uint8_t *)text.bytes, text.length);
    text_free(&text);
  }
  text_free(&seed);
  return true;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    fprintf(stderr, "%s\n", argv[i]);
    if (!replay(argv[i]))
      return 1;
  }
  return argc < 2;
}
