#include "io/file_list.h"

#include "io/input.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_file(struct file_list *list, const char *path, uint64_t size,
                     struct weight weight) {
  struct listed_file file = {arena_copy_string(&list->arena, path), size, weight,
                             list->files.count};
  *ARRAY_PUSH(list->files) = file;
}

static bool add_directory(struct file_list *list, const char *path, struct weight weight,
                          struct error *err) {
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
  if (!walk)
    return error_from_errno(err, path);
  bool ok = true;
  for (FTSENT *entry; ok && (entry = fts_read(walk));) {
    int kind = entry->fts_info;
    if (kind == FTS_DC)
      ok = error_at(err, entry->fts_path, 0, "this link makes a loop of directories");
    else if (kind == FTS_F)
      add_file(list, entry->fts_path, (uint64_t)entry->fts_statp->st_size, weight);
    else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS || kind == FTS_SLNONE)
      add_file(list, entry->fts_path, 0, weight);
  }
  fts_close(walk);
  return ok;
}

static bool take_standard_input(struct file_list *list, struct error *err) {
  if (list->has_standard_input)
    return error_set(err, "standard input is named twice, but can be read only once");
  return list->has_standard_input = true;
}

bool file_list_add(struct file_list *list, const char *path, struct weight weight,
                   struct error *err) {
  struct stat status;
  uint64_t size = SIZE_UNKNOWN;
  if (strcmp(path, "-") == 0) {
    if (!take_standard_input(list, err))
      return false;
  } else if (stat(path, &status) != 0) {
    size = 0;
  } else if (S_ISDIR(status.st_mode)) {
    return add_directory(list, path, weight, err);
  } else if (S_ISREG(status.st_mode)) {
    size = (uint64_t)status.st_size;
  }
  add_file(list, path, size, weight);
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
  bool ok =
      (strcmp(path, "-") != 0 || take_standard_input(list, err)) && input_open(&in, path, err);
  for (struct line line; ok && (ok = input_next_content(&in, &line, err)) && line.text;)
    ok = add_line(list, line, err) || error_locate(err, in.name, in.line);
  input_free(&in);
  return ok;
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
  *list = (struct file_list){0};
}
