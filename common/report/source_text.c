#include "report/source_text.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A binary may name any path, so only regular files of a source's size are read. */
enum { LARGEST_SOURCE = 64 << 20 };

static size_t read_source(const char *path, char **bytes) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
    return 0;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return 0;
  *bytes = allocate((size_t)status.st_size + 1, 1);
  ssize_t size = read(fd, *bytes, (size_t)status.st_size);
  close(fd);
  return size > 0 ? (size_t)size : 0;
}

static void split_lines(struct source_file *file, size_t size) {
  char *start = file->bytes, *end = start + size;
  if (strncmp(start, "\xEF\xBB\xBF", 3) == 0)
    start += 3;
  while (start < end) {
    char *stop = memchr(start, '\n', (size_t)(end - start));
    stop = stop ? stop : end;
    char *next = stop + 1;
    while (stop > start && isspace((unsigned char)stop[-1]))
      stop--;
    *stop = '\0';
    for (char *tab = start; (tab = strchr(tab, '\t'));)
      *tab = ' ';
    const char *line = start + strspn(start, " ");
    *ARRAY_PUSH(file->lines) = line;
    start = next;
  }
}

const char *source_text_line(struct source_text *cache, const char *path, uint32_t line) {
  uint32_t id = names_intern_string(&cache->paths, path);
  if (id == cache->files.count) {
    ARRAY_EXTEND(cache->files, (size_t)id + 1);
    size_t size = read_source(path, &cache->files.items[id].bytes);
    if (size > 0)
      split_lines(&cache->files.items[id], size);
  }
  const struct source_file *file = &cache->files.items[id];
  return line > 0 && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}

void source_text_free(struct source_text *cache) {
  for (size_t i = 0; i < cache->files.count; i++) {
    free(cache->files.items[i].bytes);
    free(cache->files.items[i].lines.items);
  }
  free(cache->files.items);
  names_free(&cache->paths);
}
