/* Reads the function dumps in a log of llvm-bolt --print-profile, --print-cfg or --print-all.
 *
 * The profile is of FORMAT_DUMP, and every function has a listing (model/listing.h). It is filled
 * in as from YAML, with these differences:
 * - Blocks are numbered in layout order, but those that are only padding come last, so that the
 *   other ids do not depend on alignment.
 * - Hashes are our own, and compare between any two dumps. A function's covers its instructions
 *   and edges, operands included and padding left out. A block's has the five parts of BOLT's. */
#ifndef FORMAT_DUMP_DUMP_H
#define FORMAT_DUMP_DUMP_H
#include "format/reader.h"

extern const struct reader_type dump_reader;

/* Any text may come before llvm-bolt's first line, up to this many bytes. */
enum { DUMP_LONGEST_PREAMBLE = 1 << 20 };

/* Sets `*found` if `in` is such a log. Consumes nothing, but may read ahead. */
bool dump_detect(struct input *in, bool *found, struct error *err);
#endif
