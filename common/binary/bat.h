/* BAT, BOLT's address translation: the table that `llvm-bolt --enable-bat` leaves in its output. It
 * leads from a place in a rewritten function back to the offset in the original one. */
#ifndef BINARY_BAT_H
#define BINARY_BAT_H
#include "base/error.h"
#include "binary/binary.h"

/* The start of a block, or a branch or call instruction. */
struct bat_place {
  uint64_t output; /* The offset in the rewritten function. */
  uint32_t input;  /* That in the original. */
  bool is_branch;
};

struct bat_function {
  /* The name that the original binary knows too: "helper/file.c/1", since BOLT moves functions,
   * and with that renumbers "helper/1". */
  const char *name;
  uint32_t parent; /* The function that BOLT split this one from; otherwise its own index. */
  bool is_rewritten;
  uint32_t place_count;
  struct bat_place *places; /* By output offset. */
};

/* One item for each function of a binary that is `bolted` and not stripped. It lives in `arena`.
 * Fails if the table is damaged, or has a layout other than those of releases 15, 16, 19 and 22. */
const struct bat_function *bat_read(const struct binary *binary, struct arena *arena,
                                    struct error *err);

/* How many of the function's places lie at or before `offset`. */
uint32_t bat_places_up_to(const struct bat_function *function, uint64_t offset);
/* BOLT adds and removes instructions, so the source of a branch becomes the place before it. */
uint64_t bat_translate(const struct bat_function *function, uint64_t offset, bool is_source);
#endif
