#include "model/trace.h"

#include "base/memory.h"

#include <string.h>

const struct trace_kind_info trace_kinds[TRACE_KIND_COUNT] = {
    [TRACE_BRANCH] = {'B', 2, true},
    [TRACE_FALL_THROUGH] = {'F', 2, true},
    [TRACE_EXTERNAL_FALL_THROUGH] = {'f', 2, true},
    [TRACE_RETURN_FALL_THROUGH] = {'r', 2, false},
    [TRACE_BRANCH_AND_FALL_THROUGH] = {'T', 3, false},
    [TRACE_RETURN_AND_FALL_THROUGH] = {'R', 3, false},
    [TRACE_SAMPLE] = {'S', 1, false},
};

bool trace_has_branch(enum trace_kind kind, const uint64_t *addresses) {
  if (addresses[0] >= TRACE_FIRST_MARKER)
    return false;
  return kind == TRACE_BRANCH || kind == TRACE_BRANCH_AND_FALL_THROUGH ||
         (kind == TRACE_RETURN_AND_FALL_THROUGH && addresses[0] != TRACE_OUTSIDE);
}

bool trace_has_fall_through(enum trace_kind kind, const uint64_t *addresses, unsigned *start) {
  if (kind == TRACE_BRANCH || kind == TRACE_SAMPLE)
    return false;
  *start = trace_kinds[kind].address_count - 2;
  return addresses[*start + 1] != TRACE_UNKNOWN;
}

int trace_compare(const void *a, const void *b) {
  const struct trace *left = a, *right = b;
  int order = COMPARE(left->kind, right->kind);
  for (int i = 0; i < TRACE_ADDRESSES && !order; i++)
    order = COMPARE(left->addresses[i], right->addresses[i]);
  for (int i = 0; i < TRACE_ADDRESSES && !order; i++)
    order = strcmp(left->objects[i] ? left->objects[i] : "",
                   right->objects[i] ? right->objects[i] : "");
  return order;
}
