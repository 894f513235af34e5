#include "format/load.h"
#include "io/each_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static const struct reader_options defaults = {0};

/* A file that lasts as long as the test. Its path is kept in `paths`. */
static const char *file_with(string_list *paths, const char *text) {
  int fd = memfd_create("test", 0);
  assert_int_equal(write(fd, text, strlen(text)), strlen(text));
  strings_add_format(paths, "/proc/self/fd/%d", fd);
  return paths->items[paths->count - 1];
}

static void test_the_view_of_each_format(void **state) {
  (void)state;
  static const struct {
    const char *text;
    enum location location;
    uint64_t weight;
  } cases[] = {
      {"1 f 4 1 g 0 0 7\n0 [unknown] 0 1 f 0 0 1\n", LOCATION_OFFSET, 7},
      {"B 10 20 5 0\nF 20 30 5\n", LOCATION_ADDRESS, 5},
      {"# nothing\n", LOCATION_NONE, 0},
      {"---\nheader: { profile-version: 1, binary-name: a, profile-flags: [ lbr ] }\nfunctions:\n"
       "  - { name: f, fid: 1, hash: 0x1, exec: 1, nblocks: 2,\n"
       "      blocks: [ { bid: 0, insns: 1, succ: [ { bid: 1, cnt: 3 } ] } ] }\n...\n",
       LOCATION_BLOCK, 3},
      {"no_lbr\n", LOCATION_NONE, 0},
      {"no_lbr cycles:\n1 f 4 9\n", LOCATION_OFFSET, 9},
  };
  string_list paths = {0};
  struct loader *loader = loaders_new(1, &defaults);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct error err;
    assert_true(loader_read(loader, file_with(&paths, cases[i].text), &err));
    const struct file_view *file = &loader->file;
    assert_int_equal(header_location(file->header), cases[i].location);
    assert_int_equal(file->records != NULL, cases[i].location == LOCATION_OFFSET);
    assert_int_equal(file->blocks != NULL, cases[i].location == LOCATION_BLOCK);
    assert_int_equal(file->traces != NULL, cases[i].location == LOCATION_ADDRESS);
    assert_int_equal(file_view_weight(file), cases[i].weight);
  }
  loaders_free(loader, 1);
  strings_free(&paths);
}

static void test_only_committed_files_count(void **state) {
  (void)state;
  string_list paths = {0}, warnings = {0};
  struct loader *loaders = loaders_new(2, &defaults);
  struct error err;
  assert_true(loader_read(loaders, file_with(&paths, "1 seen 4 1 seen 8 0 100\n"), &err));
  assert_false(loader_read(loaders, file_with(&paths, "1 f 4 1 f 8 0 100\n1 f 4\n"), &err));
  for (int i = 0; i < 2; i++) {
    assert_true(loader_read(&loaders[i], file_with(&paths, "1 f 4 1 f 8 0 3\n"), &err));
    assert_true(loader_commit(&loaders[i], WEIGHT_ONE, &err));
  }
  struct profile *profile = loaders_finish(loaders, 2, &loaders[0].header, &warnings);
  assert_int_equal(profile->function_count, 1);
  assert_int_equal(profile->weight, 6);
  assert_int_equal(warnings.count, 0);
  profile_free(profile);
  loaders_free(loaders, 2);
  strings_free(&paths);
}

static void test_errors_have_a_kind(void **state) {
  (void)state;
  string_list paths = {0}, warnings = {0};
  struct error err;
  const char *path = file_with(&paths, "1 f 4 1 f 8 0 3\n1 f x\n");
  assert_null(profile_load(path, &defaults, &warnings, &err));
  assert_int_equal(err.kind, ERROR_CONTENT);
  assert_int_equal(err.line, 2);
  assert_string_equal(err.message + err.reason_at, "expected a hex offset without 0x, found 'x'");
  assert_null(profile_load("no/such/file", &defaults, &warnings, &err));
  assert_int_equal(err.kind, ERROR_ACCESS);

  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
  struct profile *profile = profile_load(path, &defaults, &warnings, &err);
  setrlimit(RLIMIT_NOFILE, &limit);
  assert_null(profile);
  assert_int_equal(err.kind, ERROR_SYSTEM);
  strings_free(&paths);
}

/* Early jobs take longest, so that threads end them out of order. */
static bool fail_from_the_third(void *context, size_t position, unsigned thread,
                                string_list *warnings, struct error *err) {
  (void)context, (void)thread;
  usleep(position < 3 ? 3000 * (3 - (unsigned)position) : 0);
  strings_add_format(warnings, "%zu", position);
  return position < 2 || error_set(err, "%zu", position);
}

static void test_results_come_in_order(void **state) {
  (void)state;
  string_list warnings = {0};
  struct error err;
  assert_false(each_file(50, 5, fail_from_the_third, NULL, &warnings, &err));
  assert_string_equal(err.message, "2");
  assert_int_equal(warnings.count, 3);
  for (size_t i = 0; i < warnings.count; i++)
    assert_int_equal(*warnings.items[i], '0' + i);
  strings_free(&warnings);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_the_view_of_each_format),
      cmocka_unit_test(test_only_committed_files_count),
      cmocka_unit_test(test_errors_have_a_kind),
      cmocka_unit_test(test_results_come_in_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
