/* The input files that a command line names: directly, by directory, or through a list. */
#ifndef IO_FILE_LIST_H
#define IO_FILE_LIST_H
#include "base/arena.h"
#include "base/count.h"
#include "base/memory.h"

#include <sys/types.h>

/* The size of a pipe, a device or standard input. */
#define SIZE_UNKNOWN UINT64_MAX

/* How a file came to be an input. */
enum listed_by { LISTED_BY_NAME, LISTED_BY_DIRECTORY, LISTED_BY_LINK /* in a directory */ };

struct listed_file {
  const char *path;
  uint64_t size; /* 0 for a file that was not examined, or cannot be: reading it will say why. */
  struct weight weight;
  size_t position; /* In the order named. */
  enum listed_by by;
  dev_t device;
  ino_t inode; /* 0 likewise. */
};

/* Zero is an empty list. */
struct file_list {
  ARRAY(struct listed_file) files;
  struct arena arena;
  struct number_map *streams; /* The identities of those that can be read only once. */
};

/* Adds a file, "-", or every regular file below a directory. */
bool file_list_add(struct file_list *list, const char *path, struct weight weight,
                   struct error *err);
/* Notes that `path` will be read, though it is not on the list. Like adding it, this fails for a
 * pipe or standard input that is named twice, and so would be empty the second time. */
bool file_list_claim(struct file_list *list, const char *path, struct error *err);
/* Adds "WEIGHT,PATH". */
bool file_list_add_weighted(struct file_list *list, const char *text, struct error *err);
/* Adds each line of the file `path`: "PATH" or "WEIGHT,PATH". Blank lines and '#' comments pass. */
bool file_list_add_lines(struct file_list *list, const char *path, struct error *err);
/* Call it once the list is complete. Drops each link in a directory whose target is an input too.
 */
void file_list_drop_links(struct file_list *list);
/* Sets `*is_input` if the file `output` is an input. Found in a directory, it is probably the last
 * run's result: that fails, unless it is named too, and then counts only as named. */
bool file_list_find_output(struct file_list *list, const char *output, bool *is_input,
                           struct error *err);
/* Streams first, in the order named; then the largest file first, and equals by path. That order is
 * the same however the files were named, and keeps threads busy to the end. */
void file_list_sort(struct file_list *list);
void file_list_free(struct file_list *list);
#endif
