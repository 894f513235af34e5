/* fdata: BOLT's line-based profiles, of branches or samples, and of memory accesses. */
#ifndef FORMAT_FDATA_FDATA_H
#define FORMAT_FDATA_FDATA_H
#include "format/reader.h"

#include <stdio.h>

extern const struct reader_type fdata_reader;

/* Writes the headers in the only order that llvm-bolt reads, and memory records last. */
void fdata_write(const struct profile *profile, FILE *out, unsigned threads);
#endif
