/* Reduces each file to a set of facts, such as "f branches at offset 0x1c" or "f has this hash".
 * Facts are numbered across all files, so that a file takes one bit for each. */
#ifndef BUILDS_FACTS_H
#define BUILDS_FACTS_H
#include "builds/signature.h"
#include "sum/file_view.h"

enum fact_kind { FACT_CODE, FACT_HOT, FACT_DENSE, FACT_OFFSET, FACT_DETAIL };

struct fact {
  uint64_t value; /* The offset, the detail, or the function's hash. */
  uint32_t name;
  uint32_t kind : 3, nblocks : 29;
};

/* Zero is empty. */
struct facts {
  ARRAY(struct fact) list;
  ARRAY(uint64_t) hashes; /* Of their content, which does not depend on the numbering of names. */
  struct index index;
  struct names names;
  ARRAY(struct name_hashes) name_hashes;
  bool only_hashed_names; /* Leaves out the YAML that a sum compares by itself. */
  ARRAY(uint32_t) order;  /* From facts_close(), like the next. */
  uint32_t *places;       /* For each fact: its place in `order` plus one, or 0. */
};

/* The facts of one loader's current file, and what it remembers between files. Zero is new. */
struct fact_finder {
  ARRAY(uint8_t) has; /* 1 for each fact of the file. */
  size_t count;

  ARRAY(struct symbol_use) symbols; /* Numbered as in the loader's fdata sum, like the slots. */
  ARRAY(uint32_t) slot_symbols, slot_facts;
  ARRAY(struct run) runs;
  ARRAY(uint32_t) used_symbols, new_slots;
  uint64_t total, least_weight, least_count;
};

/* The two steps for a file. The first does most of the work, and needs no lock on `facts`. */
void fact_finder_start(struct fact_finder *finder, const struct file_view *view);
void fact_finder_finish(struct fact_finder *finder, const struct file_view *view,
                        struct facts *facts);
void fact_finder_free(struct fact_finder *finder);

/* The first bit from `bit` on that is set, or 64 * `words`. A sparse file sets few. */
static inline size_t next_set_bit(const uint64_t *bits, size_t words, size_t bit) {
  for (uint64_t rest; bit < 64 * words; bit = (bit | 63) + 1)
    if ((rest = bits[bit / 64] >> bit % 64))
      return bit + (size_t)__builtin_ctzll(rest);
  return 64 * words;
}

/* Once, after the last file and before facts_signature(). */
void facts_close(struct facts *facts);
/* The signature of a file that has `count` facts, given as `words` words of bits. */
struct signature facts_signature(const struct facts *facts, const uint64_t *bits, size_t words,
                                 size_t count);
void facts_free(struct facts *facts);
#endif
