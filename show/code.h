/* What --binary adds to a view: the profile laid over the code, and the source behind it. */
#ifndef SHOW_CODE_H
#define SHOW_CODE_H
#include "locate/fit.h"
#include "report/annotated.h"
#include "report/source_text.h"

struct code {
  struct locator locator;
  struct profile_fit fit;
  struct source_lines *lines; /* NULL without debug information. */
  struct source_text source_text;
};

struct code *code_open(const struct profile *profile, const struct binary *binary);
/* Takes NULL too. */
void code_close(struct code *code);

struct hot_line {
  struct source_line source;
  uint64_t count;    /* The instructions that ran on it, or its samples. */
  uint32_t function; /* Of the profile: the one that has most of the count. */
  uint64_t function_count;
};

struct hot_lines {
  struct hot_line *items; /* Hottest first. The caller frees them. */
  size_t count, capacity;
  double total; /* Of all functions that fit, with the code that has no line. */
};

/* Code that was inlined counts for its own line, not for that of the call. */
struct hot_lines code_hot_lines(const struct code *code);
#endif
