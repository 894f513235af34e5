/* What each format gives the loader. Programs use format/load.h instead.
 *
 * Every thread has a reader of its own for each format, and feeds it files in turn: read(), and
 * then commit() or the next read(). A file that is not committed leaves no trace in the result. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H
#include "format/lint_log.h"
#include "io/input.h"
#include "sum/file_view.h"

struct reader_options {
  string_list sum_keys;  /* Unknown YAML keys whose values add up. */
  bool needs_end_marker; /* Refuse YAML without its closing "...", and do not just warn. */
  bool no_yaml_cache;    /* For tests of the cache: libyaml reads every byte. */
  unsigned threads;      /* For all loaders together. 0 is one for each. */
  const char *pass;      /* The stage to take from a log of function dumps, or NULL. */
};

/* What read() made of one part of a file. */
struct file_part {
  void *reader;
  struct header header;
  struct lint_log log;
  uint64_t lines; /* Its preamble's too. */
  bool ok;
};

struct reader_type {
  /* `first` is NULL for a merge's first reader of this format. Later ones are given that one, which
   * outlives them, and may share its result. `options` outlives the reader. */
  void *(*create)(void *first, const struct reader_options *options);
  void (*destroy)(void *reader);

  /* Reads the rest of `in` into scratch space, and describes it in `header`, which is zero. Leaves
   * the header's format FORMAT_EMPTY if the file adds nothing. */
  bool (*read)(void *reader, struct input *in, struct header *header, struct lint_log *log,
               struct error *err);
  /* Points `file` at the counts of the file just read. May be NULL. */
  void (*view)(void *reader, struct file_view *file);
  /* Adds the file just read. Fails only if it conflicts with an earlier one. NULL for a format
   * that does not merge: finish() then takes the one file read. */
  bool (*commit)(void *reader, struct weight weight, struct error *err);

  /* For a format whose large files several readers can share, as io/input.h cuts them. `preamble`
   * finds what every part must start with in a file's first lines, and may decline. After read()
   * has taken each part, `gather` makes them the file of the first reader, and fills `header`. If
   * anything fails, the file is read again whole, so these need to handle only the usual. */
  const char *cut;
  bool (*preamble)(struct line *text);
  bool (*gather)(struct file_part *parts, unsigned count, uint64_t preamble_lines,
                 struct header *header);

  /* After all threads have ended: moves the commits of `other` to `first`. May be NULL. */
  void (*join)(void *first, void *other);
  /* Moves the result into `profile`, whose header is set. Sets `*saturated` if a count was cut. */
  void (*finish)(void *first, struct profile *profile, bool *saturated, string_list *warnings);
};
#endif
