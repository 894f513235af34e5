/* C++ and Rust names as people write them. Safe on any bytes, and on any thread. */
#ifndef REPORT_DEMANGLE_H
#define REPORT_DEMANGLE_H
#include "base/text.h"

enum name_style {
  NAME_RAW,  /* As in the profile: --no-demangle. */
  NAME_FULL, /* llvm::Value::setName(llvm::Twine const&).cold/1 */
};

/* Adds `name` in `style`, not yet escaped. Suffixes such as ".cold", ".llvm.7", "/1" and "@PLT"
 * follow unchanged. A name that is not mangled, or that expands without bounds, is added raw. */
void demangle_add(struct text *out, const char *name, enum name_style style);
#endif
