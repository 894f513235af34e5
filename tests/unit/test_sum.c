#include "model/builder.h"
#include "sum/block_sum.h"
#include "sum/file_view.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

struct addition {
  const char *weight; /* NULL ends the list. */
  uint64_t count;
};

#define FADED UINT64_MAX

static struct weight weight_of(const struct addition *addition) {
  struct weight weight;
  struct error err;
  assert_true(weight_parse(addition->weight, &weight, &err));
  return weight;
}

/* Each of these adds up one counter. Where sums join, they take the additions in turn. */

static uint64_t sum_records(const struct addition *list, struct profile *profile, bool *saturated) {
  struct record_sum sums[2] = {0};
  for (size_t i = 0; list[i].weight; i++) {
    struct record_sum *sum = &sums[i % 2];
    uint32_t symbol = symbol_intern(&sum->symbols, SYMBOL_CODE, "f");
    record_sum_add(sum, record_sum_slot(sum, &(struct record_key){symbol, symbol, 4, 8}),
                   list[i].count, 0);
    record_sum_commit(sum, weight_of(&list[i]));
  }
  record_sum_join(&sums[0], &sums[1]);
  profile->header.format = FORMAT_FDATA;
  record_sum_finish(&sums[0], profile, saturated);
  return profile->record_count ? profile->records[0].count : FADED;
}

static uint64_t sum_traces(const struct addition *list, struct profile *profile, bool *saturated) {
  struct trace_sum sums[2] = {0}, file = {0};
  for (size_t i = 0; list[i].weight; i++) {
    trace_sum_add(&file, &(struct trace_key){{4, 8}, TRACE_BRANCH}, list[i].count, 0);
    trace_sum_move(&sums[i % 2], &file, weight_of(&list[i]));
  }
  trace_sum_move(&sums[0], &sums[1], WEIGHT_ONE);
  trace_sum_finish(&sums[0], profile, saturated);
  return profile->trace_count ? profile->traces[0].count : FADED;
}

static uint64_t sum_blocks(const struct addition *list, struct profile *profile, bool *saturated) {
  struct block_sum *sum = block_sum_new();
  for (size_t i = 0; list[i].weight; i++) {
    struct item item = {item_rank(ITEM_FUNCTION, 0), .counts = {list[i].count}};
    struct flat_function flat = {{"f", 1}, 1, .items = &item, .item_count = 1};
    struct block_set file = {.functions = {&flat, 1, 1}};
    struct error err;
    assert_true(block_sum_add(sum, &file, weight_of(&list[i]), &err));
  }
  profile->header.format = FORMAT_YAML;
  block_sum_to_profile(sum, profile, saturated);
  block_sum_free(sum);
  return profile->function_count ? profile->functions[0].exec_count : FADED;
}

static void test_the_three_sums_count_alike(void **state) {
  (void)state;
  static const struct {
    const char *name;
    struct addition list[4];
    uint64_t expected;
    bool saturates;
  } cases[] = {
      {"whole weights", {{"1", 5}, {"3", 2}}, 11},
      {"one rounding", {{"0.3", 1}, {"0.3", 1}, {"1", 2}}, 3},
      {"a half goes to even", {{"0.5", 5}}, 2},
      {"a zero stays", {{"0.5", 0}}, 0},
      {"a count fades", {{"0.5", 1}}, FADED},
      {"a stuck count shrinks", {{"0.9", 4}, {"1", 0}}, 3},
      {"so does a stuck half", {{"0.75", 2}}, 1},
      {"a stuck count fades", {{"0.999", 1}}, FADED},
      {"a live count is not stuck", {{"0.9", 4}, {"0.1", 1}}, 4},
      {"the largest count", {{"1", COUNT_MAX}}, COUNT_MAX},
      {"beyond it", {{"2", COUNT_MAX}, {"1.5", COUNT_MAX}}, COUNT_MAX, true},
  };
  uint64_t (*const sums[])(const struct addition *, struct profile *,
                           bool *) = {sum_records, sum_traces, sum_blocks};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    for (size_t s = 0; s < COUNT_OF(sums); s++) {
      struct profile *profile = profile_new();
      bool saturated = false;
      uint64_t count = sums[s](cases[i].list, profile, &saturated);
      if (count != cases[i].expected || saturated != cases[i].saturates)
        fail_msg("%s, in sum %zu: got %ju", cases[i].name, s, (uintmax_t)count);
      profile_free(profile);
    }
  }
}

static void test_the_builder_sorts_and_folds_records(void **state) {
  (void)state;
  struct builder builder = {0};
  /* "a b" sorts before "a0", but its spelling "a\ b" sorts after. */
  uint32_t plain = builder_symbol(&builder, SYMBOL_CODE, "a0");
  uint32_t spaced = builder_symbol(&builder, SYMBOL_CODE, "a b");
  builder_symbol(&builder, SYMBOL_CODE, "unused");
  builder_add_record(&builder, (struct record){spaced, plain, 9, 0, 2, 1});
  builder_add_record(&builder, (struct record){plain, plain, 4, 8, 7});
  builder_add_record(&builder, (struct record){spaced, plain, 9, 0, 3});
  struct profile *profile = profile_new();
  profile->header.format = FORMAT_FDATA;
  assert_false(builder_finish(&builder, profile));
  assert_int_equal(profile->function_count, 2);
  assert_int_equal(profile->record_count, 2);
  assert_int_equal(profile->weight, 12);
  assert_string_equal(profile->functions[0].name, "a b");
  assert_string_equal(profile->symbols[profile->records[1].from].spelling, "a\\ b");
  assert_int_equal(record_callee(profile, profile->functions[0].records), 1);
  assert_int_equal(profile->functions[1].exec_count, 5);
  profile_free(profile);
}

static void test_the_builder_links_calls(void **state) {
  (void)state;
  struct builder builder = {0};
  struct call calls[] = {{4, builder_callee(&builder, "gone", 4), 0, 1},
                         {4, builder_callee(&builder, "alias", 5), 0, 2},
                         {4, builder_callee(&builder, "a", 1), 0, 3}};
  struct block block = {.calls = calls, .call_count = COUNT_OF(calls)};
  struct function *caller = builder_add_function(&builder, "z", 1);
  caller->blocks = &block;
  caller->block_count = 1;
  builder_add_function(&builder, "a", 1);
  builder_add_alias(&builder, "alias", 5);
  struct profile *profile = profile_new();
  profile->header.format = FORMAT_YAML;
  builder_finish(&builder, profile);
  assert_int_equal(profile->functions[1].weight, 6);
  assert_int_equal(block.call_count, 2);
  assert_int_equal(calls[0].callee, profile_find(profile, "a"));
  assert_int_equal(calls[0].count, 5);
  assert_int_equal(calls[1].callee, NO_FUNCTION);
  profile_free(profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_the_three_sums_count_alike),
      cmocka_unit_test(test_the_builder_sorts_and_folds_records),
      cmocka_unit_test(test_the_builder_links_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
