/* The lists of a report: what moved, was missed, changed, was renamed, flipped or calls another. */
#ifndef DIFF_LISTS_H
#define DIFF_LISTS_H
#include "diff/print/wording.h"

/* How wide a name in a row may be where lines wrap: in Markdown and HTML. */
enum { WRAPPED_NAME_WIDTH = 100 };

/* Words with up to two names among them, which a printer may set apart: words[0], names[0],
 * words[1] and so on. Those that it lacks are NULL. */
struct remark {
  const char *words[3];
  struct short_name names[2];
};

struct row {
  const struct change *change;
  struct figure figures[SIDES];
  struct short_name function;
  struct remark remark;
  enum trend trend;
};

struct list {
  const char *title;
  ARRAY(struct row) rows;
  size_t total; /* How many rows there were before the cut. */
};

enum topic {
  TOPIC_MOVED,
  TOPIC_MISSED,
  TOPIC_CHANGED,
  TOPIC_RENAMED,
  TOPIC_BRANCHES,
  TOPIC_CALLS,
  TOPICS
};

/* The caller frees each list's rows. */
void lists_fill(struct list lists[TOPICS], struct wording *words);
/* "Moved most (10 of 57)" */
const char *list_heading(struct wording *words, const struct list *list);
/* Shortens the functions of all rows, so that no two of them read the same. */
void lists_shorten(struct list lists[TOPICS], struct wording *words, size_t width);
/* How many names the remark has. */
size_t remark_names(const struct remark *remark);
/* Adds the remark as plain text, with each name within `width`. */
void remark_add(struct text *out, struct wording *words, struct remark remark, size_t width);

/* True if only a hash, a number or a suffix of the function's name changed. Such a rename matters
 * to BOLT, and is no news to a reader. */
bool is_renamed_by_compiler(struct wording *words, const struct change *change);
#endif
