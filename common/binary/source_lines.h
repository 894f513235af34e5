/* Where an address comes from in the source, by the binary's DWARF. That may be compressed, or lie
 * in a separate file found by build-id or .gnu_debuglink. Nothing is fetched from the network.
 * Threads may share one `struct source_lines`; its strings live until it is closed. */
#ifndef BINARY_SOURCE_LINES_H
#define BINARY_SOURCE_LINES_H
#include "binary/binary.h"

struct source_line {
  const char *file; /* With the directory of compilation before it, if it was relative. */
  uint32_t line;    /* 0 if the compiler gave the code no line. */
  /* Only from source_lines_stack(): the function that holds the line, mangled if the DWARF has
   * that name. May be NULL. */
  const char *function;
  uint32_t function_line; /* Where that is declared, or 0. */
};

/* NULL if there is no debug information. The binary must outlive the result. */
struct source_lines *source_lines_open(const struct binary *binary);
/* This and the others take NULL too, and then find nothing. */
void source_lines_close(struct source_lines *lines);

/* The innermost line at `address`. False if none is known. */
bool source_lines_find(struct source_lines *lines, uint64_t address, struct source_line *found);
/* The innermost line and then the line of each inlined call around it, outwards. Returns how many
 * of the `room` frames it filled. The first use in a compilation unit reads all of that unit. */
size_t source_lines_stack(struct source_lines *lines, uint64_t address, struct source_line *frames,
                          size_t room);
#endif
