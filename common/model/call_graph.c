#include "model/call_graph.h"

#include "base/count.h"

typedef ARRAY(struct arc) arc_list;

static void add_call(arc_list *arcs, uint32_t callee, uint64_t count) {
  if (callee != NO_FUNCTION)
    *ARRAY_PUSH(*arcs) = (struct arc){callee, count};
}

static void collect_calls(const struct profile *profile, const struct function *function,
                          arc_list *arcs) {
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *block = &function->blocks[b];
    for (uint32_t i = 0; i < block->call_count; i++)
      add_call(arcs, block->calls[i].callee, block->calls[i].count);
  }
  for (size_t i = 0; i < function->record_count; i++)
    add_call(arcs, record_callee(profile, &function->records[i]), function->records[i].count);
}

static int compare_arcs(const void *a, const void *b) {
  return COMPARE(((const struct arc *)a)->function, ((const struct arc *)b)->function);
}

static void fold_arc(void *first, const void *repeat) {
  struct arc *arc = first;
  arc->count = count_add(arc->count, ((const struct arc *)repeat)->count);
}

static void set_callees(struct profile *profile, struct function *function, arc_list *arcs) {
  size_t kept = sort_and_fold(arcs->items, arcs->count, sizeof(struct arc), compare_arcs, fold_arc);
  function->callees = (void *)arena_copy(&profile->arena, arcs->items, kept * sizeof *arcs->items);
  function->callee_count = (uint32_t)kept;
}

void call_graph_build(struct profile *profile) {
  struct function *functions = profile->functions;
  uint32_t *caller_counts = allocate(profile->function_count, sizeof *caller_counts);
  arc_list arcs = {0};
  for (uint32_t f = 0; f < profile->function_count; f++) {
    arcs.count = 0;
    collect_calls(profile, &functions[f], &arcs);
    set_callees(profile, &functions[f], &arcs);
    for (uint32_t i = 0; i < functions[f].callee_count; i++)
      caller_counts[functions[f].callees[i].function]++;
  }
  for (uint32_t f = 0; f < profile->function_count; f++) {
    functions[f].callers = arena_allocate(&profile->arena, caller_counts[f], sizeof(struct arc));
    functions[f].caller_count = 0;
  }
  for (uint32_t f = 0; f < profile->function_count; f++) {
    for (uint32_t i = 0; i < functions[f].callee_count; i++) {
      struct function *callee = &functions[functions[f].callees[i].function];
      callee->callers[callee->caller_count++] = (struct arc){f, functions[f].callees[i].count};
    }
  }
  free(arcs.items);
  free(caller_counts);
}
