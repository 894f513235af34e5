/* A review put into words, once for all formats: a verdict, a few sentences and some short lists.
 * Every string is one line that is fit for a terminal; a writer escapes it for its format. */
#ifndef DIFF_STORY_H
#define DIFF_STORY_H
#include "diff/review.h"
#include "report/figures.h"
#include "report/labels.h"
#include "report/shorten.h"

/* Words with up to two function names among them, which a writer may set apart. Odd parts are the
 * names; NULL ends the list. */
enum { REMARK_PARTS = 6 };
/* How wide a name may be where lines wrap: in Markdown and HTML. */
enum { PAGE_NAME_WIDTH = 100 };

struct story_row {
  struct figure figures[SIDES];
  const char *function;
  const char *remark[REMARK_PARTS];
  enum trend trend;
};

struct story_list {
  const char *title;
  ARRAY(struct story_row) rows;
  size_t total; /* How many rows there were before the cut. */
};

enum story_topic { TOPIC_MOVED, TOPIC_CHANGED, TOPIC_RENAMED, TOPIC_BRANCHES, TOPIC_CALLS, TOPICS };

struct story {
  const struct review *review;
  const char *titles[SIDES];
  const char *verdict; /* "Same code, different workload." */
  const char *overlap; /* "Overlap: functions 12.0%, edges 8.1%."; empty without counts. */
  string_list facts;
  struct story_list lists[TOPICS]; /* Those without rows are not shown. */
  struct labels labels[SIDES];
  struct arena arena;
};

/* The review must outlive the story. */
void story_tell(struct story *story, const struct review *review);
void story_free(struct story *story);

/* The result of each of these lasts as long as the story. */

/* "Moved most (10 of 57)" */
const char *story_heading(struct story *story, const struct story_list *list);
/* The whole name that stands for a change, and the same within PAGE_NAME_WIDTH. */
const char *story_label(struct story *story, const struct change *change);
const char *story_name(struct story *story, const struct change *change);
/* The row with its function and the names in its remark shortened, unless names are to be raw. */
struct story_row story_fit(struct story *story, const struct story_row *row, size_t function_width,
                           size_t name_width);
/* "went cold, code changed"; empty if nothing happened. */
const char *story_remark(struct story *story, const struct change *change);
const char *story_format(struct story *story, const char *format, ...) PRINTF_LIKE(2);

/* The two halves of story_tell(), in order. */
void story_fill_lists(struct story *story);
void story_summarize(struct story *story);
#endif
