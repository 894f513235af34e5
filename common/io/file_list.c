#include "io/file_list.h"

#include "base/map.h"
#include "base/names.h"
#include "base/text.h"
#include "io/input.h"

#include <dirent.h>
#include <errno.h>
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

/* A directory that is being listed. */
struct directory {
  const struct directory *parent;
  struct stat status;
  enum listed_by by;
};

/* Sizes serve to start the largest files first. Among more files than this that no longer matters,
 * and asking for each size would take half as long as reading a small file. */
enum { MOST_EXAMINED = 256 };

/* A file that cannot be opened is listed all the same: reading it says why, and may be skipped. */
static bool add_unreadable(struct file_list *list, const char *path, struct weight weight,
                           struct error *err) {
  error_from_errno(err, path);
  add_file(list, path, &(struct stat){0}, weight, LISTED_BY_DIRECTORY);
  return err->kind == ERROR_ACCESS;
}

/* Adds each name in the directory to `names`, and its type, a byte, to `types`. */
static bool read_names(const char *path, struct names *names, struct text *types) {
  DIR *stream = opendir(path);
  if (!stream)
    return false;
  for (const struct dirent *found; (errno = 0, found = readdir(stream));) {
    if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
      continue;
    if (names_intern_string(names, found->d_name) == types->length)
      text_add_char(types, (char)found->d_type);
  }
  int failure = errno;
  closedir(stream);
  return (errno = failure) == 0;
}

static bool add_directory(struct file_list *list, const char *path, const struct directory *self,
                          struct weight weight, struct error *err);

static bool add_found(struct file_list *list, const char *path, const struct directory *parent,
                      struct weight weight, struct error *err) {
  struct directory found = {parent};
  bool exists = lstat(path, &found.status) == 0, is_link = exists && S_ISLNK(found.status.st_mode);
  found.by = is_link ? LISTED_BY_LINK : parent->by;
  if (!exists || (is_link && stat(path, &found.status) != 0))
    return add_unreadable(list, path, weight, err);
  if (S_ISREG(found.status.st_mode))
    add_file(list, path, &found.status, weight, found.by);
  return !S_ISDIR(found.status.st_mode) || add_directory(list, path, &found, weight, err);
}

static bool add_directory(struct file_list *list, const char *path, const struct directory *self,
                          struct weight weight, struct error *err) {
  for (const struct directory *above = self->parent; above; above = above->parent)
    if (above->status.st_ino == self->status.st_ino && above->status.st_dev == self->status.st_dev)
      return error_at(err, path, 0, "this link makes a loop of directories");
  struct names names = {0};
  struct text types = {0}, child = {0};
  bool ok = read_names(path, &names, &types) || add_unreadable(list, path, weight, err);
  text_add_format(&child, path[strlen(path) - 1] == '/' ? "%s" : "%s/", path);
  uint32_t *order = names_sorted(&names); /* Messages come in one order on every file system. */
  for (size_t i = 0, folder = child.length; ok && i < types.length; i++) {
    child.length = folder;
    text_add_string(&child, names_text(&names, order[i]));
    if (types.bytes[order[i]] == DT_REG && types.length > MOST_EXAMINED &&
        self->by != LISTED_BY_LINK)
      add_file(list, text_string(&child), &(struct stat){0}, weight, self->by);
    else
      ok = add_found(list, text_string(&child), self, weight, err);
  }
  free(order);
  names_free(&names);
  text_free(&types);
  text_free(&child);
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
    return add_directory(list, path, &(struct directory){NULL, status, LISTED_BY_DIRECTORY}, weight,
                         err);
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
  char *real = exists ? realpath(output, NULL) : NULL;
  const char *found = NULL;
  *is_input = false;
  for (size_t i = 0; i < list->files.count; i++) {
    struct listed_file *file = &list->files.items[i];
    struct stat own;
    if (real && file->inode == 0 && strcmp(basename(file->path), basename(real)) == 0 &&
        stat(file->path, &own) == 0) {
      file->device = own.st_dev;
      file->inode = own.st_ino;
    }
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
  free(real);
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
