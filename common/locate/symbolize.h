/* Gives pre-aggregated text its function names, so that reports can treat it as fdata.
 *
 * The result has perf2bolt's records for samples, taken branches and calls; like perf2bolt it
 * leaves out returns. Fall-through edges are found only at conditional branches that the profile
 * shows taken at least once, since the rest needs a disassembler. So it is for reports, not for
 * llvm-bolt. A profile with both samples and branches gives its branches. */
#ifndef LOCATE_SYMBOLIZE_H
#define LOCATE_SYMBOLIZE_H
#include "binary/elf.h"
#include "sum/record_sum.h"

/* Each adds the fdata record of some ELF addresses to `sum`. False if one lies in no symbol. */
bool symbolize_sample(struct record_sum *sum, const struct binary *binary, uint64_t address,
                      uint64_t count);
bool symbolize_memory(struct record_sum *sum, const struct binary *binary, uint64_t ip,
                      uint64_t address);

/* For an option --binary. Leaves a profile of any other format alone. Replaces a pre-aggregated
 * one by one of FORMAT_FDATA, and adds whole messages to `warnings`. Fails, with `*profile` as it
 * was, if `binary_path` is NULL, cannot be read, or is plainly not the profile's binary. */
bool profile_symbolize(struct profile **profile, const char *binary_path, string_list *warnings,
                       struct error *err);
#endif
