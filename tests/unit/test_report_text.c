#include "report/demangle.h"
#include "report/escape.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/shorten.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_text(struct text *text, const char *expected) {
  assert_string_equal(text_string(text), expected);
  text_free(text);
}

static void code_in_table(struct text *out, const char *string) {
  escape_markdown_code(out, string, true);
}

static void test_escapes(void **state) {
  (void)state;
  static const struct {
    void (*escape)(struct text *, const char *);
    const char *string, *expected;
  } cases[] = {
      {escape_html, "<a b=\"c\">&'", "&lt;a b=&#34;c&#34;&gt;&amp;&#39;"},
      {escape_html, "\33[1m\xff é", "\\x1b[1m\\xff é"},
      {escape_markdown, "*a*|[b]\n", "&#42;a&#42;&#124;&#91;b&#93;&#92;x0a"},
      {code_in_table, "operator||", "`operator\\|\\|`"},
      {code_in_table, "a\\|b", "`a\\\\x7cb`"},
      {code_in_table, "`a``", "``` `a`` ```"},
      {escape_markdown_fence, "a ```` b", "`````"},
      {escape_script, "a<b> \"</script><!--\\", "\"a<b> \\\"\\x3c/script>\\x3c!--\\\\\""},
      {escape_dot, "\"\\N&lt;", "\\\"\\\\N&amp;lt;"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct text text = {0};
    cases[i].escape(&text, cases[i].string);
    expect_text(&text, cases[i].expected);
  }
}

static void test_shortening(void **state) {
  (void)state;
  static const char map[] = "a::Map<b::Pair<char, long>, long>::find(b::Key const&) const";
  static const char rust[] = "<app::text::Words<alloc::Global> as core::iter::Iterator>::next";
  static const struct {
    const char *label;
    size_t width;
    const char *expected;
  } cases[] = {
      {"0123456789", 10, "0123456789"},
      {"ééabcdéééééé", 10, "éé...ééééé"},
      {map, 60, map},
      {map, 59, "a::Map<b::Pair<char, long>, long>::find(...) const"},
      {map, 45, "a::Map<b::Pair<...>, long>::find(...) const"},
      {map, 40, "a::Map<Pair<...>, long>::find(...) const"},
      {map, 30, "a::Map<...>::find(...) const"},
      {"outer::inner::Type::method()", 20, "...Type::method()"},
      {"app::a_long_module::another::Type::method()", 30, "app::...Type::method()"},
      {"a::operator<<(long, long)", 20, "a::operator<<(...)"},
      {"a<long>::operator->()", 20, "a<...>::operator->()"},
      {"never(closed<at all", 12, "nev...at all"},
      {rust, 40, "<Words<Global> as Iterator>::next"},
      {"app::run.llvm.1234567890123/1", 20, "app::run.llvm.../1"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct text text = {0};
    label_add_within(&text, cases[i].label, cases[i].width);
    expect_text(&text, cases[i].expected);
  }
}

static void test_no_two_functions_read_the_same(void **state) {
  (void)state;
  static const struct {
    const char *label, *raw, *expected;
  } cases[] = {
      {"find(Value const*, Bits&, unsigned int)", "a", "find(...) [Bits&]"},
      {"find(Value const*, Mask&, unsigned int)", "b", "find(...) [Mask&]"},
      {"find(Value const*, Mask&, unsigned int)", "b", "find(...) [Mask&]"},
      {"app::run", "_ZN3app3run17h0123456789abcdefE", "app::run [h01234]"},
      {"app::run", "_ZN3app3run17hfedcba9876543210E", "app::run [hfedcb]"},
      {"g(A, X, and a long tail of others)", "c", "g(...) [X] [1]"},
      {"g(A, Y, and a long tail of others)", "d", "g(...) [Y] [1]"},
      {"g(B, X, and a long tail of others)", "e", "g(...) [X] [2]"},
      {"g(B, Y, and a long tail of others)", "f", "g(...) [Y] [2]"},
      {"alone(with, a, long, list, of, parameters)", "g", "alone(...)"},
  };
  struct short_name names[COUNT_OF(cases)];
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    names[i] = (struct short_name){cases[i].label, cases[i].raw};
  struct arena arena = {0};
  labels_shorten(names, COUNT_OF(names), 30, &arena);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(names[i].text, cases[i].expected);
  arena_free(&arena);
}

static void expect_demangled(const char *name, enum name_style style, const char *expected) {
  struct text text = {0};
  demangle_add(&text, name, style);
  expect_text(&text, expected);
}

static void test_demangling(void **state) {
  (void)state;
  static const struct {
    const char *name;
    enum name_style style;
    const char *expected;
  } cases[] = {
      {"_ZN1a1fEi", NAME_RAW, "_ZN1a1fEi"},
      {"_ZN1a1fEi.cold/1", NAME_FULL, "a::f(int).cold/1"},
      {"_ZN1a1fEi.llvm.123", NAME_FULL, "a::f(int).llvm.123"},
      {"_ZL1fv/dir/x.cpp/2", NAME_FULL, "f()/dir/x.cpp/2"},
      {"_Znwm@PLT", NAME_FULL, "operator new(unsigned long)@PLT"},
      {"_Z1fIJicEEvDpT_", NAME_FULL, "f<int, char>(int, char)"},
      {"_ZN13_$LT$a..B$GT$1f17h0123456789abcdefE.llvm.1/1", NAME_FULL, "<a::B>::f.llvm.1/1"},
      {"_RNvCs1234_5crate4main.cold", NAME_FULL, "crate::main.cold"},
      {"i", NAME_FULL, "i"},
      {"_Z", NAME_FULL, "_Z"},
      {"_Z99short", NAME_FULL, "_Z99short"},
      {"_RNvB_1f", NAME_FULL, "_RNvB_1f"},
      {"_RNvC1a1fINvC1a1fFGzzzzzzzzz_EuE", NAME_FULL, "_RNvC1a1fINvC1a1fFGzzzzzzzzz_EuE"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_demangled(cases[i].name, cases[i].style, cases[i].expected);
}

/* A<A<...>, the same again>, which doubles with each level. */
static void test_names_that_explode_stay_raw(void **state) {
  (void)state;
  static const char *const starts[] = {"_Z1f1AI", "_Z1fDp1AI"};
  const char *levels = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (size_t i = 0; i < COUNT_OF(starts); i++) {
    struct text name = {0};
    text_add_string(&name, starts[i]);
    for (const char *level = levels; *level; level++)
      text_add_string(&name, "S_I");
    text_add_string(&name, "iiE");
    for (const char *level = levels; *level; level++)
      text_add_format(&name, "S%c_E", *level);
    expect_demangled(text_string(&name), NAME_FULL, text_string(&name));
    text_free(&name);
  }
}

static void test_long_names_are_demangled(void **state) {
  (void)state;
  struct text name = {0}, expected = {0};
  text_add_string(&name, "_ZN");
  for (int i = 0; i < 200; i++) {
    text_add_string(&name, "9abcdefghi");
    text_add_string(&expected, "abcdefghi::");
  }
  text_add_string(&name, "1fIJiEEEvDpT_");
  text_add_string(&expected, "f<int>(int");
  for (int i = 0; i < 30; i++) {
    text_add_string(&name, "S_");
    text_add_string(&expected, ", abcdefghi");
  }
  text_add_char(&expected, ')');
  expect_demangled(text_string(&name), NAME_FULL, text_string(&expected));
  text_free(&name);
  text_free(&expected);
}

static void test_figures(void **state) {
  (void)state;
  static const struct {
    double share;
    const char *expected;
  } cases[] = {{0, "-"},           {1e-9, "<0.1%"},     {0.4112, "41.1%"},
               {0.9999, ">99.9%"}, {1 - 1e-14, "100%"}, {NAN, "n/a"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(figure_share(cases[i].share).text, cases[i].expected);
  assert_string_equal(figure_count(999).text, "999");
  assert_string_equal(figure_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void test_json(void **state) {
  (void)state;
  char *json;
  size_t length;
  FILE *stream = open_memstream(&json, &length);
  struct json_writer writer = json_begin(stream);
  json_list_begin(&writer, "values");
  json_list_item(&writer, json_number(0.951));
  json_list_item(&writer, json_number(NAN));
  json_list_item(&writer, json_count(UINT64_MAX));
  json_list_item(&writer, json_text("a/\xff\33\x7f\xc2\x9b\xf0\x9f\x98\x80"));
  json_list_end(&writer);
  json_end(&writer);
  fclose(stream);
  assert_string_equal(json, "{\n  \"schema\": 1,\n  \"values\": [\n    0.951,\n    null,\n"
                            "    18446744073709551615,\n"
                            "    \"a/\\\\xff\\u001b\\u007f\\u009b\\ud83d\\ude00\"\n  ]\n}\n");
  free(json);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_escapes),
      cmocka_unit_test(test_shortening),
      cmocka_unit_test(test_no_two_functions_read_the_same),
      cmocka_unit_test(test_demangling),
      cmocka_unit_test(test_names_that_explode_stay_raw),
      cmocka_unit_test(test_figures),
      cmocka_unit_test(test_json),
      cmocka_unit_test(test_long_names_are_demangled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
