#include "io/file_list.h"

#include "base/map.h"
#include "io/input.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

/* `status` is zero for a file that cannot be examined. */
static void add_file(struct file_list *list, const char *path, const struct stat *status,
                     struct weight weight, enum listed_by by) {
  bool sized = S_ISREG(status->st_mode) || status->st_mode == 0;
  struct listed_file file = {arena_copy_string(&list->arena, path),
                             sized ? (uint64_t)status->st_size : SIZE_UNKNOWN,
                             weight,
                             list->files.count,
                             by,
                             status->st_dev,
                             status->st_ino};
  *ARRAY_PUSH(list->files) = file;
}

static bool add_found(struct file_list *list, FTS *walk, FTSENT *found, struct weight weight,
                      struct error *err) {
  int kind = found->fts_info;
  /* A link comes twice: as itself, and then as its target. `fts_number` marks it. */
  found->fts_number |= kind == FTS_SL || found->fts_parent->fts_number;
  if (kind == FTS_SL)
    fts_set(walk, found, FTS_FOLLOW);
  if (kind == FTS_DC)
    return error_at(err, found->fts_path, 0, "this link makes a loop of directories");
  if (kind == FTS_F)
    add_file(list, found->fts_path, found->fts_statp, weight,
             found->fts_number ? LISTED_BY_LINK : LISTED_BY_DIRECTORY);
  if (kind != FTS_DNR && kind != FTS_ERR && kind != FTS_NS && kind != FTS_SLNONE)
    return true;
  add_file(list, found->fts_path, &(struct stat){0}, weight, LISTED_BY_DIRECTORY);
  errno = kind == FTS_SLNONE ? ENOENT : found->fts_errno;
  error_from_errno(err, found->fts_path);
  return err->kind == ERROR_ACCESS; /* Reading it will say so again, and may be skipped. */
}

/* So that messages come in one order on every file system. */
static int compare_names(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_directory(struct file_list *list, const char *path, struct weight weight,
                          struct error *err) {
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                       compare_names);
  if (!walk)
    return error_from_errno(err, path);
  bool ok = true;
  for (FTSENT *found; ok && (found = fts_read(walk));)
    ok = add_found(list, walk, found, weight, err);
  ok = ok && (errno == 0 || error_from_errno(err, path));
  fts_close(walk);
  return ok;
}

/* Leaves `status` zero for a file that cannot be examined. */
static bool claim(struct file_list *list, const char *path, struct stat *status,
                  struct error *err) {
  bool standard = strcmp(path, "-") == 0;
  if ((standard ? fstat(STDIN_FILENO, status) : stat(path, status)) != 0)
    *status = (struct stat){0};
  if (!standard && !S_ISFIFO(status->st_mode))
    return true;
  status->st_mode = S_IFIFO;
  return number_map_add(&list->streams, status->st_dev, status->st_ino, 0) ||
         error_at(err, input_name(path), 0,
                  "this stream is named twice, but can be read only once");
}

bool file_list_claim(struct file_list *list, const char *path, struct error *err) {
  struct stat status;
  return claim(list, path, &status, err);
}

bool file_list_add(struct file_list *list, const char *path, struct weight weight,
                   struct error *err) {
  struct stat status;
  if (!claim(list, path, &status, err))
    return false;
  if (S_ISDIR(status.st_mode))
    return add_directory(list, path, weight, err);
  add_file(list, path, &status, weight, LISTED_BY_NAME);
  return true;
}

static const char *keep_trimmed(struct file_list *list, const char *text, size_t length) {
  struct line trimmed = line_trim((struct line){text, length});
  return arena_copy(&list->arena, trimmed.text, trimmed.length);
}

bool file_list_add_weighted(struct file_list *list, const char *text, struct error *err) {
  const char *comma = strchr(text, ',');
  if (!comma || !comma[1])
    return error_set(err, "expected WEIGHT,PATH, found '%s'", text);
  struct weight weight;
  return weight_parse(keep_trimmed(list, text, (size_t)(comma - text)), &weight, err) &&
         file_list_add(list, keep_trimmed(list, comma + 1, strlen(comma + 1)), weight, err);
}

static bool add_line(struct file_list *list, struct line line, struct error *err) {
  if (memchr(line.text, '\0', line.length))
    return error_set(err, "the line holds a NUL byte; a list has one path on each line");
  const char *text = arena_copy(&list->arena, line.text, line.length);
  if (strchr(text, ',') && access(text, F_OK) != 0)
    return file_list_add_weighted(list, text, err);
  return file_list_add(list, text, WEIGHT_ONE, err);
}

bool file_list_add_lines(struct file_list *list, const char *path, struct error *err) {
  struct input in = {.last_newline_optional = true};
  bool ok = file_list_claim(list, path, err) && input_open(&in, path, err);
  for (struct line line; ok && (ok = input_next_content(&in, &line, err)) && line.text;)
    ok = add_line(list, line, err) || error_locate(err, in.name, in.line);
  input_free(&in);
  return ok;
}

/* A file that some link leads to, and the input that stands for it. */
struct linked {
  const struct listed_file *input;
  UT_hash_handle hh;
  char path[];
};

/* Hard links share an inode and are still two inputs, so files are told apart by their real path.
 */
static struct linked *find_linked(struct linked **map, const struct listed_file *file) {
  char *path = realpath(file->path, NULL);
  const char *key = path ? path : file->path;
  struct linked *linked;
  HASH_FIND_STR(*map, key, linked);
  if (!linked) {
    linked = allocate(1, sizeof *linked + strlen(key) + 1);
    memcpy(linked->path, key, strlen(key));
    linked->input = file;
    HASH_ADD_STR(*map, path, linked);
  }
  free(path);
  return linked;
}

/* Anything but a link comes first; of two links, the heavier. */
static bool stands_before(const struct listed_file *a, const struct listed_file *b) {
  if (a->by != b->by)
    return a->by < b->by;
  return a->weight.fine != b->weight.fine ? a->weight.fine > b->weight.fine
                                          : strcmp(a->path, b->path) < 0;
}

static void remove_dropped(struct file_list *list) {
  size_t kept = 0;
  for (size_t i = 0; i < list->files.count; i++)
    if (list->files.items[i].path)
      list->files.items[kept++] = list->files.items[i];
  list->files.count = kept;
}

void file_list_drop_links(struct file_list *list) {
  struct listed_file *files = list->files.items;
  size_t count = list->files.count, first = 0;
  while (first < count && files[first].by != LISTED_BY_LINK)
    first++;
  if (first == count)
    return;
  struct linked *map = NULL, **targets = allocate(count, sizeof(struct linked *));
  for (size_t i = 0; i < count; i++) {
    targets[i] = find_linked(&map, &files[i]);
    if (stands_before(&files[i], targets[i]->input))
      targets[i]->input = &files[i];
  }
  /* One link that is reached twice, through a directory that is named twice, counts twice. */
  for (size_t i = first; i < count; i++)
    if (files[i].by == LISTED_BY_LINK && (targets[i]->input->by != LISTED_BY_LINK ||
                                          strcmp(files[i].path, targets[i]->input->path) != 0))
      files[i].path = NULL;
  remove_dropped(list);
  MAP_FREE(map);
  free(targets);
}

bool file_list_find_output(struct file_list *list, const char *output, bool *is_input,
                           struct error *err) {
  struct stat status;
  bool exists = stat(output, &status) == 0 && S_ISREG(status.st_mode);
  const char *found = NULL;
  *is_input = false;
  for (size_t i = 0; i < list->files.count; i++) {
    struct listed_file *file = &list->files.items[i];
    if (exists ? file->inode != status.st_ino || file->device != status.st_dev
               : file->inode != 0 || strcmp(file->path, output) != 0)
      continue;
    if (file->by == LISTED_BY_NAME) {
      *is_input = true;
    } else if (exists) {
      found = file->path;
      file->path = NULL;
    }
  }
  remove_dropped(list);
  return !found || *is_input ||
         error_at(err, found, 0,
                  "the output lies in an input directory, so its old counts would be added again; "
                  "write it elsewhere, or name it as an input too if they should count");
}

static int compare_files(const void *left, const void *right) {
  const struct listed_file *a = left, *b = right;
  if (a->size != b->size)
    return COMPARE(b->size, a->size);
  int order = a->size == SIZE_UNKNOWN ? 0 : strcmp(a->path, b->path);
  return order ? order : COMPARE(a->position, b->position);
}

void file_list_sort(struct file_list *list) {
  sort(list->files.items, list->files.count, sizeof *list->files.items, compare_files);
}

void file_list_free(struct file_list *list) {
  free(list->files.items);
  arena_free(&list->arena);
  number_map_free(&list->streams);
  *list = (struct file_list){0};
}
