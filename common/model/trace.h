/* The records of pre-aggregated text: branches, fall-throughs and samples, under the ELF
 * addresses of one binary. A record keeps the kind that its file gave it, so a merge is read by
 * every release that reads its inputs. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the order of a written file. */
enum trace_kind {
  TRACE_BRANCH,                  /* B FROM TO */
  TRACE_FALL_THROUGH,            /* F START END */
  TRACE_EXTERNAL_FALL_THROUGH,   /* f START END, entered from outside the function */
  TRACE_RETURN_FALL_THROUGH,     /* r START END, entered by a return from outside the binary */
  TRACE_BRANCH_AND_FALL_THROUGH, /* T FROM TO END */
  TRACE_RETURN_AND_FALL_THROUGH, /* R FROM TO END */
  TRACE_SAMPLE,                  /* S ADDRESS */
  TRACE_KIND_COUNT,
};

enum { TRACE_ADDRESSES = 3 };

#define TRACE_OUTSIDE ((uint64_t)0)
/* As FROM: no branch is known. As END: no fall-through is known. */
#define TRACE_UNKNOWN UINT64_MAX
/* The least of the three values that stand for a missing branch, and not for an address. */
#define TRACE_FIRST_MARKER (UINT64_MAX - 2)

struct trace_kind_info {
  char letter;
  unsigned address_count;
  bool in_every_release; /* The others are fatal before release 21. */
};

extern const struct trace_kind_info trace_kinds[TRACE_KIND_COUNT];

struct trace {
  enum trace_kind kind;
  uint64_t addresses[TRACE_ADDRESSES];  /* Those that the kind lacks are 0. */
  const char *objects[TRACE_ADDRESSES]; /* The prefix of each: a build-id, "X", or NULL. */
  uint64_t count, mispredictions;
};

/* True if the record holds a taken branch, from its first address to its second. */
bool trace_has_branch(enum trace_kind kind, const uint64_t *addresses);
/* True if the record holds a fall-through; it goes from the address at `*start` to the next one. */
bool trace_has_fall_through(enum trace_kind kind, const uint64_t *addresses, unsigned *start);
/* The canonical order, for sort(). */
int trace_compare(const void *a, const void *b);
#endif
