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
    if (run(mangled, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP | options, add_piece, &expansion))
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

#define BASE_36 "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BASE_62 BASE_36 "abcdefghijklmnopqrstuvwxyz"

/* True if `mark` is followed by more than a plain parameter, such as "DpRKT0_". */
static bool has_deep_pack(const char *mangled, const char *mark) {
  for (const char *at = mangled; (at = strstr(at, mark)); at++) {
    const char *pattern = at + 2 + strspn(at + 2, "ROPK");
    if (*pattern != 'T' || pattern[1 + strspn(pattern + 1, "0123456789")] != '_')
      return true;
  }
  return false;
}

/* libiberty searches a C++ pack expansion without printing, so add_piece() cannot stop it. Each
 * back reference at most doubles what there is to search. */
static bool may_search_for_long(const char *mangled) {
  enum { MOST_STEPS = 1 << 26 };
  if (!has_deep_pack(mangled, "Dp") && !has_deep_pack(mangled, "sp") &&
      !has_deep_pack(mangled, "sZ"))
    return false;
  size_t steps = strlen(mangled);
  for (const char *at = mangled; steps <= MOST_STEPS && (at = strchr(at, 'S')); at++)
    if (at[1 + strspn(at + 1, BASE_36)] == '_')
      steps *= 2;
  return steps > MOST_STEPS;
}

/* Its own limit on the stack turns down every C++ name of over 1,024 bytes, so we lift it. What can
 * outgrow the stack is a table of templates times references to their parameters. */
static bool may_fill_stack(const char *mangled) {
  enum { MOST_CELLS = 1 << 15 };
  size_t templates = 0, references = 0;
  for (const char *at = mangled; *at; at++) {
    templates += *at == 'I';
    references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
  }
  return templates * references > MOST_CELLS;
}

/* It also counts through the lifetimes of a Rust binder, in parts that it does not print. */
static bool may_count_for_long(const char *mangled) {
  for (const char *at = mangled; (at = strchr(at, 'G')); at++) {
    size_t digits = at[-1] == 'F' || at[-1] == 'D' ? strspn(at + 1, BASE_62) : 0;
    if (digits > 2 && at[1 + digits] == '_')
      return true;
  }
  return false;
}

static bool expand_either(struct text *out, const char *mangled, bool legacy_rust) {
  if (strlen(mangled) > LONGEST_EXPANSION)
    return false;
  if (mangled[1] == 'R')
    return !may_count_for_long(mangled) && expand(out, rust_demangle_callback, mangled, 0);
  return (legacy_rust && expand(out, rust_demangle_callback, mangled, 0)) ||
         (!may_search_for_long(mangled) && !may_fill_stack(mangled) &&
          expand(out, cplus_demangle_v3_callback, mangled, DMGL_NO_RECURSE_LIMIT));
}

void demangle_add(struct text *out, const char *name, enum name_style style) {
  if (style != NAME_RAW && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')) {
    size_t legacy = legacy_rust_length(name), length = legacy ? legacy : strcspn(name, "./@");
    char *mangled = allocated(strndup(name, length));
    if (expand_either(out, mangled, legacy > 0))
      name += length;
    free(mangled);
  }
  text_add_string(out, name);
}
