/* BOLT's YAML profiles. */
#ifndef FORMAT_YAML_YAML_H
#define FORMAT_YAML_YAML_H
#include "format/reader.h"
#include "sum/block_sum.h"

#include <stdio.h>

extern const struct reader_type yaml_reader;

/* True if a file whose first line with content is `line` can only be YAML. */
bool yaml_detect(struct line line);

/* The file that a reader has just read, all its documents together. A name may repeat in it. */
struct block_set *yaml_reader_file(void *reader);

/* Writes in llvm-bolt's own layout. An optional key that holds its default is left out. */
void yaml_write(const struct profile *profile, FILE *out, unsigned threads);
#endif
