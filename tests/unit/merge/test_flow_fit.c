#include "merge/carry/flow.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#include <cmocka.h>

static uint32_t draw(uint64_t *seed, uint32_t below) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*seed >> 33) % below;
}

static void assert_balanced(const flow_arc_list *arcs, uint32_t nodes) {
  int64_t *excess = allocate(nodes, sizeof *excess);
  for (size_t i = 0; i < arcs->count; i++) {
    assert_true(arcs->items[i].count >= 0);
    excess[arcs->items[i].from] -= arcs->items[i].count;
    excess[arcs->items[i].to] += arcs->items[i].count;
  }
  for (uint32_t n = 0; n < nodes; n++)
    assert_int_equal(excess[n], 0);
  free(excess);
}

static bool shorten(int64_t *distances, uint32_t from, uint32_t to, int64_t cost) {
  bool shorter = distances[from] + cost < distances[to];
  distances[to] = MIN(distances[to], distances[from] + cost);
  return shorter;
}

/* A flow is the cheapest if no cycle of changes lowers its cost. Bellman and Ford find one. */
static bool is_cheapest(const flow_arc_list *arcs, uint32_t nodes) {
  int64_t *distances = allocate(nodes, sizeof *distances);
  bool changed = true;
  for (uint32_t round = 0; changed && round <= nodes; round++) {
    changed = false;
    for (size_t i = 0; i < arcs->count; i++) {
      const struct flow_arc *arc = &arcs->items[i];
      changed |= shorten(distances, arc->from, arc->to, flow_slope(arc, arc->count));
      if (arc->count > 0)
        changed |= shorten(distances, arc->to, arc->from, -flow_slope(arc, arc->count - 1));
    }
  }
  free(distances);
  return !changed;
}

static void test_random_graphs_get_the_cheapest_balanced_flow(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < 500; round++) {
    uint32_t nodes = 2 + draw(&seed, 20);
    flow_arc_list arcs = {0};
    for (uint32_t i = draw(&seed, 3 * nodes); i > 0; i--) {
      struct flow_arc arc = {.from = draw(&seed, nodes)};
      arc.to = draw(&seed, nodes);
      arc.wish = draw(&seed, 1U << draw(&seed, 20));
      arc.firmness = draw(&seed, 50);
      *ARRAY_PUSH(arcs) = arc;
    }
    flow_fit(arcs.items, arcs.count, nodes);
    assert_balanced(&arcs, nodes);
    assert_true(is_cheapest(&arcs, nodes));
    free(arcs.items);
  }
}

static void test_one_wrong_wish_does_not_starve_a_loop(void **state) {
  (void)state;
  struct flow_arc arcs[] = {{0, 1, 1, 9},    {1, 2, 1000, 9}, {2, 3, 0, 3},
                            {3, 4, 1000, 9}, {4, 1, 999, 9},  {4, 0, 1, 9}};
  flow_fit(arcs, COUNT_OF(arcs), 5);
  assert_int_equal(arcs[2].count, 1000);
}

static void test_a_long_chain_of_branches_is_balanced_within_the_cap(void **state) {
  (void)state;
  enum { NODES = 100000 };
  uint64_t seed = 2;
  flow_arc_list arcs = {0};
  for (uint32_t n = 0; n < NODES; n++) {
    int64_t taken = draw(&seed, 1000), error = draw(&seed, 10) ? 0 : draw(&seed, 300);
    *ARRAY_PUSH(arcs) = (struct flow_arc){n, (n + 1) % NODES, taken + error, 1 + n % 7};
    *ARRAY_PUSH(arcs) = (struct flow_arc){n, (n + 1) % NODES, 1000 - taken, 1 + n % 5};
  }
  flow_fit(arcs.items, arcs.count, NODES);
  assert_balanced(&arcs, NODES);
  free(arcs.items);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_random_graphs_get_the_cheapest_balanced_flow),
      cmocka_unit_test(test_one_wrong_wish_does_not_starve_a_loop),
      cmocka_unit_test(test_a_long_chain_of_branches_is_balanced_within_the_cap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
