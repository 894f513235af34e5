#include "match/block_match.h"
#include "match/match.h"
#include "model/builder.h"
#include "model/call_graph.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* `code` has a letter for each block, and the blocks follow each other. */
struct sketch {
  const char *name, *code, *callee;
};

enum { MOST_FUNCTIONS = 4 };

static void add_function(struct builder *builder, const struct sketch *sketch) {
  struct function *function = builder_add_function(builder, sketch->name, strlen(sketch->name));
  uint32_t count = (uint32_t)strlen(sketch->code);
  function->hash = hash_bytes(sketch->code, count);
  function->nblocks = function->block_count = count;
  function->blocks = arena_allocate(&builder->arena, count, sizeof(struct block));
  for (uint32_t b = 0; b < count; b++) {
    struct block *block = &function->blocks[b];
    *block = (struct block){b, 3, hash_bytes(&sketch->code[b], 1) << 16};
    block->successors = arena_allocate(&builder->arena, 1, sizeof(struct successor));
    block->successors[0] = (struct successor){b + 1, 10};
    block->successor_count = b + 1 < count;
  }
  if (sketch->callee) {
    struct call call = {0, builder_callee(builder, sketch->callee, strlen(sketch->callee)), 0, 10};
    function->blocks[0].calls = (void *)arena_copy(&builder->arena, &call, sizeof call);
    function->blocks[0].call_count = 1;
  }
}

static struct profile *build(const struct sketch *sketches) {
  struct builder builder = {0};
  for (size_t i = 0; i < MOST_FUNCTIONS && sketches[i].name; i++)
    add_function(&builder, &sketches[i]);
  struct profile *profile = profile_new();
  profile->header.format = FORMAT_YAML;
  builder_finish(&builder, profile);
  call_graph_build(profile);
  return profile;
}

static void test_functions(void **state) {
  (void)state;
  /* The partner is that of the first old function. */
  static const struct {
    const char *title;
    struct sketch old[MOST_FUNCTIONS], new[MOST_FUNCTIONS];
    const char *partner;
    enum match_kind kind;
  } cases[] = {
      {"a name outranks a hash", {{"f", "abcd"}}, {{"f", "wxyz"}, {"g", "abcd"}}, "f", MATCH_NAME},
      {"a renumbered local",
       {{"f/1", "abcd"}},
       {{"f/1", "wxyz"}, {"f/2", "abcd"}},
       "f/2",
       MATCH_NAME},
      {"an LTO suffix",
       {{"f.llvm.1", "abcd"}},
       {{"f.llvm.2", "wxyz"}},
       "f.llvm.2",
       MATCH_COMMON_NAME},
      {"a fragment is not its function", {{"f.cold/1", "abcd"}}, {{"f", "wx"}}, NULL, MATCH_NONE},
      {"a unique hash", {{"f", "abcd"}}, {{"g", "abcd"}}, "g", MATCH_HASH},
      {"twins", {{"f", "abcd"}}, {{"g", "abcd"}, {"h", "abcd"}}, NULL, MATCH_NONE},
      {"renamed and edited",
       {{"f", "abcdefgh"}, {"main", "mn", "f"}},
       {{"g", "abcdefgx"}, {"main", "mn", "g"}},
       "g",
       MATCH_SIMILAR},
      {"only the caller in common",
       {{"f", "abcdefgh"}, {"main", "mn", "f"}},
       {{"g", "stuvwx"}, {"main", "mn", "g"}},
       NULL,
       MATCH_NONE},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct profile *old = build(cases[i].old), *new = build(cases[i].new);
    struct matching matching = match_functions(old, new);
    struct partner partner = matching.partners[OLD][profile_find(old, cases[i].old[0].name)];
    uint32_t expected = cases[i].partner ? profile_find(new, cases[i].partner) : NO_FUNCTION;
    if (partner.function != expected || partner.kind != cases[i].kind)
      fail_msg("%s: got function %u, of kind %d", cases[i].title, partner.function, partner.kind);
    matching_free(&matching);
    profile_free(old);
    profile_free(new);
  }
}

static void test_blocks(void **state) {
  (void)state;
  /* For each new block, the old one or '-'. */
  static const struct {
    const char *old, *new, *partners;
  } cases[] = {
      {"abc", "abc", "012"},   {"abcd", "acbd", "0213"},   {"abc", "axc", "012"},
      {"abc", "abxc", "01-2"}, {"axxb", "axxbc", "0123-"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct profile *old = build((struct sketch[]){{"f", cases[i].old}, {0}});
    struct profile *new = build((struct sketch[]){{"f", cases[i].new}, {0}});
    struct matching matching = match_functions(old, new);
    struct block_matching blocks = match_blocks(&matching, old->functions, new->functions);
    char partners[8] = "";
    for (uint32_t b = 0; b < MIN(new->functions[0].block_count, 7); b++)
      partners[b] =
          (char)(blocks.partners[NEW][b] == NO_BLOCK ? '-' : '0' + blocks.partners[NEW][b]);
    assert_string_equal(partners, cases[i].partners);
    block_matching_free(&blocks);
    matching_free(&matching);
    profile_free(old);
    profile_free(new);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_functions),
                                     cmocka_unit_test(test_blocks)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
