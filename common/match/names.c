#include "match/names.h"

#include "base/index.h"

#include <ctype.h>

uint64_t name_unnumbered_key(const char *name) {
  return hash_bytes(name, name_unnumbered_length(name));
}

uint64_t name_common_key(const char *name) {
  size_t length = name_common_length(name);
  bool cold = memmem(name + length, name_global_length(name) - length, ".cold", strlen(".cold"));
  return hash_bytes(name, length) + cold;
}

static void add_identifier(word_list *words, const char *text, size_t length) {
  *ARRAY_PUSH(*words) = hash_bytes(text, length);
  for (size_t start = 0, end = 1; end <= length; end++) {
    if (end < length && isalnum((unsigned char)text[end]) &&
        !(isupper((unsigned char)text[end]) && islower((unsigned char)text[end - 1])))
      continue;
    start += !isalnum((unsigned char)text[start]);
    if (end > start && end - start < length)
      *ARRAY_PUSH(*words) = hash_bytes(text + start, end - start);
    start = end;
  }
}

void name_add_words(word_list *words, const char *name) {
  const char *end = name + name_common_length(name);
  if (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0) {
    add_identifier(words, name, (size_t)(end - name));
    return;
  }
  /* Both manglings spell an identifier out after its length, so there is no need to demangle. */
  for (const char *at = name; (at += strcspn(at, "123456789")) < end;) {
    char *identifier;
    size_t length = strtoul(at, &identifier, 10);
    at = identifier;
    if (at < end && length <= (size_t)(end - at)) {
      add_identifier(words, at, length);
      at += length;
    }
  }
}
