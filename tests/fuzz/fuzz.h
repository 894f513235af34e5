/* What the fuzz targets share. A target aborts when a promise is broken. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H
#include "format/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds the bytes, until the next call. */
const char *fuzz_file(const void *data, size_t size);
/* Aborts with both texts unless they are the same. */
void fuzz_expect_same(const char *what, const char *a, const char *b);

/* What merging the bytes alone gives: the warnings and the written profile, or the error. */
struct outcome {
  bool ok;
  struct text messages, written;
};

struct outcome fuzz_merge(const void *data, size_t size, const struct reader_options *options);
void outcome_free(struct outcome *outcome);

/* Reads the bytes as boltprof-check does, past every fault, and lists the faults and the notes. */
void fuzz_list_faults(const void *data, size_t size, const struct reader_options *options,
                      struct text *list);
/* If the bytes are accepted, what we write of them must be accepted too, and written the same. */
void fuzz_round_trip(const void *data, size_t size);
#endif
