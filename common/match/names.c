#include "match/names.h"

#include "match/keys.h"

#include <ctype.h>

size_t name_unnumbered_length(const char *name) {
  size_t length = strlen(name), end = length;
  while (end > 0 && isdigit((unsigned char)name[end - 1]))
    end--;
  return end > 1 && name[end - 1] == '/' ? end : length;
}

/* Legacy Rust names end in "17h", sixteen hex digits that vary with the compiler, and "E". */
static size_t without_rust_hash(const char *name, size_t length) {
  enum { HASH_LENGTH = 20 };
  if (length <= HASH_LENGTH || strncmp(name, "_ZN", 3) != 0 || name[length - 1] != 'E')
    return length;
  return memcmp(name + length - HASH_LENGTH, "17h", 3) == 0 ? length - HASH_LENGTH : length;
}

static size_t without_local_suffix(const char *name) {
  size_t length = strlen(name);
  return name_unnumbered_length(name) < length ? strcspn(name + 1, "/") + 1 : length;
}

bool name_is_other_local_form(const char *a, const char *b) {
  size_t length = without_local_suffix(a);
  return a[length] == '/' && length == without_local_suffix(b) && strncmp(a, b, length + 1) == 0 &&
         !strchr(a + length + 1, '/') != !strchr(b + length + 1, '/');
}

size_t name_common_length(const char *name) {
  static const char *const markers[] = {".llvm.",        ".__uniq.",    ".lto_priv.",
                                        ".constprop.",   ".isra.",      ".part.",
                                        ".specialized.", ".localalias", ".cold"};
  size_t length = without_local_suffix(name);
  for (const char *dot = name; (dot = strchr(dot, '.')) && dot < name + length; dot++)
    for (size_t i = 0; i < COUNT_OF(markers); i++)
      if (strncmp(dot, markers[i], strlen(markers[i])) == 0)
        return without_rust_hash(name, (size_t)(dot - name));
  return without_rust_hash(name, length);
}

uint64_t name_unnumbered_key(const char *name) {
  return hash_bytes(name, name_unnumbered_length(name));
}

uint64_t name_common_key(const char *name) {
  size_t length = name_common_length(name);
  bool cold = memmem(name + length, without_local_suffix(name) - length, ".cold", strlen(".cold"));
  return keys_join(hash_bytes(name, length), cold);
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
