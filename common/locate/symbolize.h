/* Turns counts under a binary's addresses into fdata, with the records that perf2bolt 22 writes. */
#ifndef LOCATE_SYMBOLIZE_H
#define LOCATE_SYMBOLIZE_H
#include "binary/binary.h"
#include "model/trace.h"
#include "sum/record_sum.h"

/* One of a record's addresses, or TRACE_OUTSIDE if its prefix names another file. */
uint64_t trace_address(const struct binary *binary, const struct trace *trace, unsigned i);

struct symbolize_report {
  uint64_t inside, outside; /* Samples or branches that did and did not touch a function. */
  /* Fall-throughs that start and end in functions, and those of them that the code does not allow.
   */
  uint64_t fall_throughs, mismatches;
  /* Distinct records whose branch starts in a function, and those where the code has no branch. */
  uint64_t sources, false_sources;
  /* Distinct samples or fall-throughs that end inside an instruction, and their counts. */
  uint64_t misplaced, misplaced_weight;
  /* How often the samples cover each byte of a function, on average: the least such figure among
   * the best-covered functions that hold 99% of the weight. 0 if it is not known. */
  double density;
};

/* The density below which perf2bolt asks for more samples. */
#define ENOUGH_DENSITY 60.0

struct symbolize_options {
  unsigned threads;          /* 0 for all cores. */
  bool reads_code;           /* Plain samples need the code only for `density` and `misplaced`. */
  struct record_sum *memory; /* Memory records, which move into the result; or NULL. */
};

/* `source` is pre-aggregated; if it has both samples and branches, the result has its branches.
 * `binary` is from binary_open_code(), unless only plain samples are converted. The result has the
 * offsets of the original if BOLT wrote the binary. Fails only if those cannot be found. */
struct profile *symbolize(const struct profile *source, const struct binary *binary,
                          struct symbolize_options options, struct symbolize_report *report,
                          struct error *err);
/* Adds to `sum` that the instruction at `ip` loaded from `address`. False if either has no symbol.
 */
bool symbolize_memory(struct record_sum *sum, const struct binary *binary, uint64_t ip,
                      uint64_t address);
/* Fails if the report shows that `file` is plainly not of `binary`, and warns if that is likely. */
bool symbolize_check(const struct symbolize_report *report, const char *file,
                     const struct binary *binary, string_list *warnings, struct error *err);

/* For an option --binary, which may be NULL. Leaves a profile of any other format alone, and
 * replaces a pre-aggregated one by checked fdata. On failure `*profile` is as it was. */
bool profile_symbolize(struct profile **profile, const struct binary *binary, string_list *warnings,
                       struct error *err);
#endif
