/* The short lists of a report: what moved, changed, was renamed, flipped or calls something else.
 */
#ifndef DIFF_LISTS_H
#define DIFF_LISTS_H
#include "diff/print/wording.h"

/* Words with up to two function names among them, which a printer may set apart. Odd parts are the
 * names; NULL ends the list. */
enum { REMARK_PARTS = 6 };

struct row {
  struct figure figures[SIDES];
  const char *function;
  const char *remark[REMARK_PARTS];
  enum trend trend;
};

struct list {
  const char *heading; /* "Moved most (10 of 57)" */
  ARRAY(struct row) rows;
  size_t total; /* How many rows there were before the cut. */
};

enum topic { TOPIC_MOVED, TOPIC_CHANGED, TOPIC_RENAMED, TOPIC_BRANCHES, TOPIC_CALLS, TOPICS };

/* The caller frees each list's rows. */
void lists_fill(struct list lists[TOPICS], struct wording *words);
/* The row with its function and the names in its remark shortened. */
struct row row_fit(struct wording *words, const struct row *row, size_t function_width,
                   size_t name_width);
#endif
