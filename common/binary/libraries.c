#include "binary/libraries.h"

#include <dlfcn.h>

bool libraries_load(struct libraries *libraries, enum library library, struct error *err) {
  static const char *const files[LIBRARY_COUNT] = {SONAME_DW, SONAME_ZYDIS, SONAME_CAPSTONE};
  void *handle = dlopen(files[library], RTLD_LAZY);
  bool ok = handle;
#define LIBRARY_LOOKUP(owner, name)                                                                \
  if (ok && library == LIBRARY_##owner)                                                            \
    ok = (libraries->name = dlsym(handle, #name)) != NULL;
  LIBRARY_FUNCTIONS(LIBRARY_LOOKUP)
  return ok || error_set(err, "reading a binary needs %s: %s", files[library], dlerror());
}
