/* The text of source lines, from the files that a binary's debug information names, where they are
 * at hand. Each file is read once. Zero is an empty cache; one thread may use it at a time. */
#ifndef REPORT_SOURCE_TEXT_H
#define REPORT_SOURCE_TEXT_H
#include "base/names.h"

struct source_file {
  char *bytes;
  ARRAY(const char *) lines;
};

struct source_text {
  struct names paths;
  ARRAY(struct source_file) files; /* For each path. */
};

/* The line without the white space around it, not escaped; or NULL. It lives as long as the cache.
 */
const char *source_text_line(struct source_text *cache, const char *path, uint32_t line);
void source_text_free(struct source_text *cache);
#endif
