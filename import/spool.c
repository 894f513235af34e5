#include "import/spool.h"

#include <unistd.h>

struct entry {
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

bool spool_put(struct spool *spool, struct line text, uint64_t line, struct error *err) {
  struct entry entry = {line, text.length};
  if ((!spool->file && !create(spool)) || fwrite(&entry, sizeof entry, 1, spool->file) != 1 ||
      fwrite(text.text, 1, text.length, spool->file) != text.length)
    return fail(err);
  spool->count++;
  return true;
}

bool spool_take(struct spool *spool, struct line *text, uint64_t *line, struct error *err) {
  if (!spool->reading && fseek(spool->file, 0, SEEK_SET) != 0)
    return fail(err);
  spool->reading = true;
  struct entry entry;
  if (fread(&entry, sizeof entry, 1, spool->file) != 1)
    return fail(err);
  char *bytes = text_reserve(&spool->buffer, entry.length + INPUT_PADDING);
  if (fread(bytes, 1, entry.length, spool->file) != entry.length)
    return fail(err);
  memset(bytes + entry.length, '\n', INPUT_PADDING);
  *text = (struct line){bytes, entry.length};
  *line = entry.line;
  spool->count--;
  return true;
}

void spool_free(struct spool *spool) {
  if (spool->file)
    fclose(spool->file);
  text_free(&spool->buffer);
}
