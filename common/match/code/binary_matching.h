/* Which function of one binary is which of another. match/code/functions.h finds out. */
#ifndef MATCH_CODE_BINARY_MATCHING_H
#define MATCH_CODE_BINARY_MATCHING_H
#include "base/memory.h"
#include "binary/cfg.h"
#include "binary/source_lines.h"
#include "match/matching.h"

typedef ARRAY(uint64_t) key_list;

struct binary_matching {
  const struct binary *binaries[SIDES];
  /* By function: an index into the other binary's functions, or NO_FUNCTION. */
  uint32_t *partners[SIDES];
  /* By function: a hash of the lasting part of its name. Partners have the same. */
  uint64_t *keys[SIDES];
  /* By new function without a partner: the wanted old one that it seems a clone of, or NO_FUNCTION.
   */
  uint32_t *originals;
  const bool *wanted; /* As given. */
  key_list *new_code; /* By new function: as describe_function() gives it, if no name paired it. */
  struct source_lines *lines[SIDES]; /* The new side's is NULL unless both have them. */
};
#endif
