#include "io/words.h"

#include "base/count.h"

#include <ctype.h>

bool word_is_hex(struct line word) {
  for (size_t i = 0; i < word.length; i++)
    if (!isxdigit((unsigned char)word.text[i]))
      return false;
  return word.length > 0;
}

bool word_decimal(struct line word, uint64_t *value) {
  if (word.length == 0 || word.length > 16)
    return parse_digits(word.text, word.length, 10, value);
  if (scan_run(scan_digit_bits(scan_load(word.text))) < word.length)
    return false;
  *value = scan_decimal(word.text, (unsigned)word.length);
  return true;
}

bool word_hex(struct line word, uint64_t *value) {
  if (word_has_hex_prefix(word))
    word = line_after(word, 2);
  if (word.length == 0 || scan_run(scan_hex_bits(scan_load(word.text))) < MIN(word.length, 16))
    return false;
  if (word.length > 16)
    return parse_digits(word.text, word.length, 16, value);
  *value = scan_hex(word.text, (unsigned)word.length);
  return true;
}
