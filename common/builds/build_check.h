/* Tells fdata of different builds apart. fdata has no hashes, but two runs of one build branch from
 * mostly the same offsets of a hot function, and two builds do not. docs/merging.md has the rule.
 */
#ifndef BUILDS_BUILD_CHECK_H
#define BUILDS_BUILD_CHECK_H
#include "sum/record_sum.h"

/* One function in one profile: its distinct source offsets, and the sum of their counts. */
struct offset_use {
  uint64_t offsets, count;
  uint64_t unit; /* What one sample counts for, if the file was scaled up; otherwise 0 or 1. */
};

enum offsets_verdict { OFFSETS_TOO_FEW, OFFSETS_AGREE, OFFSETS_DISAGREE };

/* Judges one function, of which the two profiles have `shared` source offsets in common. */
enum offsets_verdict offsets_verdict(struct offset_use a, struct offset_use b, uint64_t shared);

struct build_evidence {
  uint32_t compared, disagreeing; /* Functions. */
};

bool build_evidence_suffices(struct build_evidence evidence);
/* False if there is too little evidence, too. */
bool builds_differ(struct build_evidence evidence);

/* The source offsets of one file's hottest functions. Threads may share it. */
struct build_reference {
  struct names functions;
  ARRAY(struct offset_use) uses;
  struct names sites; /* A function's number and an offset, as bytes. */
};

/* Takes the pending file of `sum`. */
void build_reference_take(struct build_reference *reference, const struct record_sum *sum);
/* True if it has enough functions ever to tell a build from its own. */
bool build_reference_is_useful(const struct build_reference *reference);
void build_reference_free(struct build_reference *reference);

struct checked_site {
  uint32_t function;
  uint32_t last_file;
  bool in_reference;
};

/* Compares the files of one sum with one reference. Zero is new. */
struct build_checker {
  ARRAY(uint32_t) functions; /* For each symbol of the sum: its number in the reference. */
  ARRAY(uint32_t) slots;     /* For each slot of the sum: its site, or INDEX_NONE. */
  struct names site_keys;
  ARRAY(struct checked_site) sites;
  uint32_t file;
};

/* Compares the pending file of `sum`, in time that follows its size. */
struct build_evidence build_check(struct build_checker *checker,
                                  const struct build_reference *reference,
                                  const struct record_sum *sum);
void build_checker_free(struct build_checker *checker);
#endif
