#include "report/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name expand exponentially. */
enum { LONGEST_EXPANSION = 16 << 10 };

typedef int demangler(const char *mangled, int options, demangle_callbackref add, void *context);

struct expansion {
  struct text *out;
  size_t limit;
  jmp_buf too_long;
};

/* The callback demanglers work on the stack, so it is safe to jump out of them. */
static void add_piece(const char *piece, size_t length, void *context) {
  struct expansion *expansion = context;
  if (expansion->out->length + length > expansion->limit)
    longjmp(expansion->too_long, 1);
  if (length > 0)
    text_add(expansion->out, piece, length);
}

static bool expand(struct text *out, demangler *run, const char *mangled, int options) {
  struct expansion expansion = {out, out->length + LONGEST_EXPANSION};
  if (setjmp(expansion.too_long) == 0) {
    if (run(mangled, options, add_piece, &expansion))
      return true;
  }
  out->length = expansion.limit - LONGEST_EXPANSION;
  return false;
}

/* Rust's older scheme looks like C++, but has dots inside and ends in "17h", a hash and "E". */
static size_t legacy_rust_length(const char *name) {
  for (const char *at = name; (at = strstr(at, "17h")); at++)
    if (strspn(at + 3, "0123456789abcdef") == 16 && at[19] == 'E' && strchr("./@", at[20]))
      return (size_t)(at + 20 - name);
  return 0;
}

void demangle_add(struct text *out, const char *name, enum name_style style) {
  if (style != NAME_RAW && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')) {
    size_t legacy = legacy_rust_length(name), length = legacy ? legacy : strcspn(name, "./@");
    char *mangled = allocated(strndup(name, length));
    int options = style == NAME_FULL ? DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP : DMGL_ANSI;
    if (((legacy || name[1] == 'R') && expand(out, rust_demangle_callback, mangled, options)) ||
        expand(out, cplus_demangle_v3_callback, mangled, options))
      name += length;
    free(mangled);
  }
  text_add_string(out, name);
}
