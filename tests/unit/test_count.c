#include "base/count.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/scan.h"
#include "base/text.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void test_weighted_counts(void **state) {
  (void)state;
  static const struct {
    const char *weight;
    uint64_t count, expected;
    bool saturates;
  } cases[] = {
      {"3", 7, 21},
      {"+0.25", 10, 2},
      {"0.25", 14, 4},
      {"1.5E3", 2, 3000},
      {"1e-18", COUNT_MAX, 9},
      {"1", COUNT_MAX, COUNT_MAX},
      {"1.000000001", COUNT_MAX, COUNT_MAX, true},
      {"1e18", UINT64_MAX, COUNT_MAX, true},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct weight weight;
    struct error err;
    bool saturated = false;
    assert_true(weight_parse(cases[i].weight, &weight, &err));
    uint64_t count = count_round(0, weight_apply(weight, cases[i].count), &saturated);
    if (count != cases[i].expected || saturated != cases[i].saturates)
      fail_msg("%s x %" PRIu64 ": got %" PRIu64, cases[i].weight, cases[i].count, count);
  }
}

/* The readers' shortcuts must agree with the plain parser, whatever follows the digits. */
static void test_scanned_numbers(void **state) {
  (void)state;
  static const char digits[] = "0123456789abcdefABCDEF";
  unsigned short seed[3] = {4, 5, 6};
  for (unsigned round = 0; round < 20000; round++) {
    unsigned length = 1 + round % 16, base = round / 16 % 2 ? 16 : 10;
    char text[16 + SCAN_PADDING];
    for (size_t i = 0; i < sizeof text; i++)
      text[i] = (char)(i < length ? digits[nrand48(seed) % (base == 16 ? 22 : 10)] : nrand48(seed));
    uint64_t expected;
    assert_true(parse_digits(text, length, base, &expected));
    assert_int_equal((base == 16 ? scan_hex : scan_decimal)(text, length), expected);
  }
}

static void test_scanned_comparison(void **state) {
  (void)state;
  enum { LONGEST = 100 };
  for (size_t length = 0; length < LONGEST; length++) {
    for (size_t difference = 0; difference < LONGEST; difference++) {
      char a[LONGEST + SCAN_PADDING] = {0}, b[LONGEST + SCAN_PADDING] = {0};
      b[difference] = 1;
      assert_int_equal(scan_equal(a, b, length), difference >= length);
    }
  }
}

static void test_printed_numbers(void **state) {
  (void)state;
  unsigned short seed[3] = {1, 2, 3};
  struct text ours = {0}, expected = {0};
  for (unsigned round = 0; round < 20000; round++) {
    uint64_t value = ((uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed)) >> round % 64;
    value = round < 10000 ? value : (uint64_t)(round - 10000) * (round % 2 ? 100000000 : 10001);
    ours.length = expected.length = 0;
    text_add_decimal(&ours, value);
    text_add_hex(&ours, value, false);
    text_add_hex(&ours, value, true);
    text_add_format(&expected, "%" PRIu64 "%" PRIx64 "%" PRIX64, value, value, value);
    assert_string_equal(text_string(&ours), text_string(&expected));
  }
  text_free(&ours);
  text_free(&expected);
}

static void test_sorted_names(void **state) {
  (void)state;
  unsigned short seed[3] = {7, 8, 9};
  struct names names = {0};
  for (int round = 0; round < 3000; round++) {
    char name[40];
    for (size_t i = 0; i < sizeof name; i++)
      name[i] = nrand48(seed) % 9 ? 'a' : '\xE9';
    names_intern(&names, name, (size_t)nrand48(seed) % sizeof name);
  }
  uint32_t *order = names_sorted(&names);
  for (size_t i = 1; i < names.list.count; i++)
    assert_true(strcmp(names_text(&names, order[i - 1]), names_text(&names, order[i])) < 0);
  free(order);
  names_free(&names);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_weighted_counts),    cmocka_unit_test(test_scanned_numbers),
      cmocka_unit_test(test_scanned_comparison), cmocka_unit_test(test_printed_numbers),
      cmocka_unit_test(test_sorted_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
