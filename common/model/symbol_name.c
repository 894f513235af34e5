#include "model/symbol_name.h"

#include <ctype.h>

uint32_t symbol_intern(struct names *symbols, enum symbol_kind kind, const char *name) {
  struct text symbol = {0};
  text_add(&symbol, (char[]){(char)('0' + kind), ' '}, SYMBOL_SPELLING_AT);
  for (size_t plain; name[plain = strcspn(name, " \\")]; name += plain + 1) {
    text_add(&symbol, name, plain);
    text_add(&symbol, (char[]){'\\', name[plain]}, 2);
  }
  text_add_string(&symbol, name);
  text_add_char(&symbol, ' ');
  uint32_t id = names_intern(symbols, symbol.bytes, symbol.length);
  text_free(&symbol);
  return id;
}

const char *symbol_unescape(struct arena *arena, const char *spelling) {
  if (!strchr(spelling, '\\'))
    return spelling;
  char *name = arena_allocate(arena, strlen(spelling) + 1, 1), *out = name;
  for (const char *at = spelling; *at; at++) {
    at += at[0] == '\\' && (at[1] == ' ' || at[1] == '\\');
    *out++ = *at;
  }
  return name;
}

size_t function_name_length(const char *name, size_t length) {
  if (length == 0 || name[length - 1] != ')')
    return length;
  size_t digits = length - 1;
  while (digits > 0 && isdigit((unsigned char)name[digits - 1]))
    digits--;
  bool suffix = digits > 2 && digits < length - 1 && memcmp(name + digits - 2, "(*", 2) == 0;
  return suffix ? digits - 2 : length;
}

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

size_t name_global_length(const char *name) {
  size_t length = strlen(name);
  return name_unnumbered_length(name) < length ? strcspn(name + 1, "/") + 1 : length;
}

size_t name_lto_length(const char *name) {
  static const char *const markers[] = {".__uniq.", ".lto_priv.", ".constprop.", ".llvm."};
  for (size_t i = 0; i < COUNT_OF(markers); i++) {
    const char *found = strstr(name, markers[i]);
    if (found)
      return (size_t)(found - name) + strlen(markers[i]);
  }
  return 0;
}

bool name_is_other_local_form(const char *a, const char *b) {
  size_t length = name_global_length(a);
  return a[length] == '/' && length == name_global_length(b) && strncmp(a, b, length + 1) == 0 &&
         !strchr(a + length + 1, '/') != !strchr(b + length + 1, '/');
}

size_t name_common_length(const char *name) {
  static const char *const markers[] = {".llvm.",        ".__uniq.",    ".lto_priv.",
                                        ".constprop.",   ".isra.",      ".part.",
                                        ".specialized.", ".localalias", ".cold"};
  size_t length = name_global_length(name);
  for (const char *dot = name; (dot = strchr(dot, '.')) && dot < name + length; dot++)
    for (size_t i = 0; i < COUNT_OF(markers); i++)
      if (strncmp(dot, markers[i], strlen(markers[i])) == 0)
        return without_rust_hash(name, (size_t)(dot - name));
  return without_rust_hash(name, length);
}

static const char base62[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static void mix(uint64_t *hash, const char *text, size_t length) {
  *hash = XXH3_64bits_withSeed(text, length, *hash);
}

static bool split_legacy_rust(const char *name, size_t length, struct name_hashes *hashes) {
  size_t stem = without_rust_hash(name, length);
  if (stem == length)
    return false;
  mix(&hashes->stem, name, stem);
  char *crate;
  size_t crate_length = strtoul(name + 3, &crate, 10);
  if (memchr(name, '$', length) || strncmp(name, "_ZN4core", 8) == 0 ||
      strncmp(name, "_ZN5alloc", 9) == 0 || strncmp(name, "_ZN3std", 7) == 0)
    hashes->unit = UNIT_GENERIC;
  else
    mix(&hashes->unit, crate, strnlen(crate, crate_length));
  return true;
}

/* A name of the v0 mangling spells each crate as "Cs", its hash, "_" and its name. */
static void split_v0_rust(const char *name, size_t length, struct name_hashes *hashes) {
  const char *end = name + length;
  for (const char *at = strncmp(name, "_R", 2) == 0 ? name : end; at + 2 < end; at++) {
    size_t digits = at[0] == 'C' && at[1] == 's' ? strspn(at + 2, base62) : 0;
    if (digits < 8 || digits > 11 || at[2 + digits] != '_')
      continue;
    mix(&hashes->stem, name, (size_t)(at - name));
    mix(&hashes->unit, at, 2 + digits);
    name = at += 2 + digits;
  }
  mix(&hashes->stem, name, (size_t)(end - name));
}

struct name_hashes name_hashes(const char *name) {
  struct name_hashes hashes = {0};
  size_t length = strcspn(name, "/");
  const char *suffix = memmem(name, length, ".llvm.", strlen(".llvm."));
  const char *cold = memmem(name, length, ".cold", strlen(".cold"));
  size_t mangled = MIN(suffix ? (size_t)(suffix - name) : length, //
                       cold ? (size_t)(cold - name) : length);
  if (!split_legacy_rust(name, mangled, &hashes))
    split_v0_rust(name, mangled, &hashes);
  if (suffix && !hashes.unit)
    mix(&hashes.unit, suffix, strlen(".llvm.") + strspn(suffix + strlen(".llvm."), base62));
  if (!hashes.unit)
    return (struct name_hashes){hash_bytes(name, strlen(name))};
  hashes.stem += cold != NULL;
  return hashes;
}

bool name_may_have_hash(const char *name) {
  return strncmp(name, "_R", 2) == 0 || strstr(name, "17h") || strstr(name, ".llvm.");
}
