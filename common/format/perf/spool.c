#include "format/perf/spool.h"

#include <unistd.h>

struct heading {
  uint64_t line, length;
};

static const char *folder(void) {
  const char *name = getenv("TMPDIR");
  return name && *name ? name : P_tmpdir;
}

static bool fail(struct error *err) {
  return error_set(err, "cannot keep a temporary file in %s: %m; set TMPDIR to another folder",
                   folder());
}

static bool create(struct spool *spool) {
  struct text path = {0};
  text_add_format(&path, "%s/boltprof-import.XXXXXX", folder());
  text_string(&path);
  int fd = mkstemp(path.bytes);
  if (fd >= 0) {
    unlink(path.bytes);
    spool->file = allocated(fdopen(fd, "w+"));
  }
  text_free(&path);
  return fd >= 0;
}

bool spool_write(struct spool *spool, const void *bytes, size_t length, struct error *err) {
  return ((spool->file || create(spool)) && fwrite(bytes, 1, length, spool->file) == length) ||
         fail(err);
}

bool spool_descriptor(struct spool *spool, int *fd, struct error *err) {
  *fd = fileno(spool->file);
  return fflush(spool->file) == 0 || fail(err);
}

bool spool_put(struct spool *spool, struct line text, uint64_t line, struct error *err) {
  spool->count++;
  return spool_write(spool, &(struct heading){line, text.length}, sizeof(struct heading), err) &&
         spool_write(spool, text.text, text.length, err);
}

bool spool_take(struct spool *spool, struct line *text, uint64_t *line, struct error *err) {
  if (!spool->reading && fseek(spool->file, 0, SEEK_SET) != 0)
    return fail(err);
  spool->reading = true;
  struct heading heading;
  if (fread(&heading, sizeof heading, 1, spool->file) != 1)
    return fail(err);
  char *bytes = text_reserve(&spool->buffer, heading.length + INPUT_PADDING);
  if (fread(bytes, 1, heading.length, spool->file) != heading.length)
    return fail(err);
  memset(bytes + heading.length, '\n', INPUT_PADDING);
  *text = (struct line){bytes, heading.length};
  *line = heading.line;
  spool->count--;
  return true;
}

void spool_free(struct spool *spool) {
  if (spool->file)
    fclose(spool->file);
  text_free(&spool->buffer);
}
