#include "tests/fuzz/fuzz.h"

#include "format/load.h"
#include "format/write.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory_file {
  int fd;
  char path[32];
};

static const char *refill(struct memory_file *file, const void *data, size_t size) {
  if (!file->path[0]) {
    file->fd = memfd_create("fuzz", 0);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
  }
  if (ftruncate(file->fd, 0) != 0 || (size && pwrite(file->fd, data, size, 0) != (ssize_t)size))
    abort();
  return file->path;
}

const char *fuzz_file(const void *data, size_t size) {
  static struct memory_file input;
  return refill(&input, data, size);
}

void fuzz_expect_same(const char *what, const char *a, const char *b) {
  if (strcmp(a, b) == 0)
    return;
  fprintf(stderr, "%s differ:\n%s\n-- and --\n%s\n", what, a, b);
  abort();
}

static void write_to_text(const struct profile *profile, struct text *text) {
  static struct memory_file output;
  struct error err;
  if (!profile_write(profile, refill(&output, NULL, 0), (struct write_options){0}, &err))
    abort();
  size_t size = (size_t)lseek(output.fd, 0, SEEK_END);
  if (pread(output.fd, text_reserve(text, size), size, 0) != (ssize_t)size)
    abort();
  text->length = size;
}

struct outcome fuzz_merge(const void *data, size_t size, const struct reader_options *options) {
  string_list warnings = {0};
  struct error err;
  struct profile *profile = profile_load(fuzz_file(data, size), options, &warnings, &err);
  struct outcome outcome = {profile != NULL};
  for (size_t i = 0; i < warnings.count; i++)
    text_add_format(&outcome.messages, "%s\n", warnings.items[i]);
  if (profile)
    write_to_text(profile, &outcome.written);
  else
    text_add_string(&outcome.messages, err.message);
  strings_free(&warnings);
  profile_free(profile);
  return outcome;
}

void outcome_free(struct outcome *outcome) {
  text_free(&outcome->messages);
  text_free(&outcome->written);
}

static void list_fault(void *list, uint64_t line, const char *reason) {
  text_add_format(list, "%" PRIu64 ": %s\n", line, reason);
}

static void list_quirk(void *list, uint64_t line, enum quirk quirk, const char *detail) {
  text_add_format(list, "%" PRIu64 ": quirk %d %s\n", line, quirk, detail ? detail : "");
}

void fuzz_list_faults(const void *data, size_t size, const struct reader_options *options,
                      struct text *list) {
  struct loader *loader = loaders_new(1, options);
  struct error err;
  loader->log.on_fault = list_fault;
  loader->log.on_quirk = list_quirk;
  loader->log.context = list;
  if (!loader_read(loader, fuzz_file(data, size), &err))
    text_add_string(list, err.message);
  for (int key = 0; key < KEY_COUNT; key++)
    text_add_format(list, " %" PRIu64, loader->log.key_lines[key]);
  loaders_free(loader, 1);
}

void fuzz_round_trip(const void *data, size_t size) {
  const struct reader_options options = {0};
  struct text faults = {0};
  fuzz_list_faults(data, size, &options, &faults);
  text_free(&faults);
  struct outcome first = fuzz_merge(data, size, &options);
  if (first.ok) {
    struct outcome second = fuzz_merge(first.written.bytes, first.written.length, &options);
    fuzz_expect_same("a merge and its merge", text_string(&first.written),
                     text_string(second.ok ? &second.written : &second.messages));
    outcome_free(&second);
  }
  outcome_free(&first);
}
