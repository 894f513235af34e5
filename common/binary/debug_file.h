/* Finds the file that holds a binary's DWARF, in the places where gdb looks on disk. */
#ifndef BINARY_DEBUG_FILE_H
#define BINARY_DEBUG_FILE_H
#include "binary/tables.h"

struct debug_file {
  Elf *elf;
  int fd;
  ARRAY(void *) unpacked; /* The contents of sections that were compressed. */
};

/* The binary itself, opened anew since libdw changes what it reads; or else a separate file that
 * belongs to this build. False if there is none. */
bool debug_file_open(const struct binary *binary, struct debug_file *file);
/* For a binary that gave no source lines: why, as a sentence without its full stop. */
const char *debug_file_problem(const struct binary *binary);
/* Also after a failure. */
void debug_file_close(struct debug_file *file);
#endif
