#include "diff/print/align.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct text random_lines(unsigned *seed, unsigned count, unsigned kinds) {
  struct text text = {0};
  for (unsigned i = 0; i < count; i++)
    text_add_format(&text, "%u\n", (unsigned)rand_r(seed) % kinds);
  return text;
}

static bool same(struct line a, struct line b) {
  return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Checks that the pairs are equal lines in rising order, and returns their number. */
static size_t count_pairs(const line_list *old, const line_list *new) {
  uint32_t *partners = lines_align(old, new);
  size_t pairs = 0, least = 0;
  for (size_t i = 0; i < old->count; i++) {
    if (partners[i] == NO_PARTNER)
      continue;
    assert_true(partners[i] >= least &&
                partners[i] < new->count &&same(old->items[i], new->items[partners[i]]));
    least = (size_t)partners[i] + 1;
    pairs++;
  }
  free(partners);
  return pairs;
}

static size_t longest_common(const line_list *old, const line_list *new) {
  size_t *row = allocate(new->count + 1, sizeof *row);
  for (size_t i = 0; i < old->count; i++) {
    for (size_t j = 1, diagonal = 0; j <= new->count; j++) {
      size_t above = row[j];
      row[j] = same(old->items[i], new->items[j - 1]) ? diagonal + 1 : MAX(above, row[j - 1]);
      diagonal = above;
    }
  }
  size_t longest = row[new->count];
  free(row);
  return longest;
}

/* The pairs found in two random texts are at least `least_percent` of the most there can be. */
static void check_random(unsigned rounds, unsigned longest, unsigned kinds,
                         unsigned least_percent) {
  unsigned seed = 1;
  size_t found = 0, possible = 0;
  for (unsigned round = 0; round < rounds; round++) {
    struct text a = random_lines(&seed, (unsigned)rand_r(&seed) % longest, kinds);
    struct text b = random_lines(&seed, (unsigned)rand_r(&seed) % longest, kinds);
    line_list old = lines_of(&a), new = lines_of(&b);
    found += count_pairs(&old, &new);
    possible += longest_common(&old, &new);
    free(old.items);
    free(new.items);
    text_free(&a);
    text_free(&b);
  }
  assert_true(found * 100 >= possible * least_percent);
}

static void test_short_texts_get_the_shortest_diff(void **state) {
  (void)state;
  check_random(500, 64, 3, 100);
  check_random(500, 64, 40, 100);
}

static void test_long_unrelated_texts_get_a_valid_diff(void **state) {
  (void)state;
  check_random(20, 1500, 4, 75);
  check_random(20, 1500, 700, 50);
}

static void test_scattered_deletions_from_a_huge_text(void **state) {
  (void)state;
  static const unsigned kinds[] = {5, 100000};
  for (size_t k = 0; k < COUNT_OF(kinds); k++) {
    unsigned seed = 2;
    struct text text = random_lines(&seed, 200000, kinds[k]);
    line_list old = lines_of(&text), new = {0};
    for (size_t i = 0; i < old.count; i++)
      if (rand_r(&seed) % 20 != 0)
        *ARRAY_PUSH(new) = old.items[i];
    assert_true(count_pairs(&old, &new) * 1000 >= new.count * 999);
    free(old.items);
    free(new.items);
    text_free(&text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_short_texts_get_the_shortest_diff),
      cmocka_unit_test(test_long_unrelated_texts_get_a_valid_diff),
      cmocka_unit_test(test_scattered_deletions_from_a_huge_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
