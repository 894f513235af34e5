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

/* Leaves `status` zero for a file that cannot be examined. */
static bool claim(struct file_list *list, const char *path, struct stat *status,
                  struct error *err) {
  bool standard = strcmp(path, "-") == 0;
  if ((standard ? fstat(STDIN_FILENO, status) : stat(path, status)) != 0)
    *status = (struct stat){0};
  if (!standard && !S_ISFIFO(status->st_mode))
    return true;
  status->st_mode = S_IFIFO;
  uint64_t identity[] = {status->st_dev, status->st_ino};
  size_t known = list->streams.list.count;
  return names_intern(&list->streams, identity, sizeof identity) == known ||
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
  bool sized = S_ISREG(status.st_mode) || status.st_mode == 0;
  add_file(list, path, sized ? (uint64_t)status.st_size : SIZE_UNKNOWN, weight);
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
  names_free(&list->streams);
  *list = (struct file_list){0};
}
