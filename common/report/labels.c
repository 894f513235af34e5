#include "report/labels.h"

const char *labels_get(struct labels *labels, uint32_t function) {
  if (function == NO_FUNCTION)
    return "[unknown]";
  if (!labels->made)
    labels->made = arena_allocate(&labels->arena, labels->profile->function_count, sizeof(char *));
  if (!labels->made[function]) {
    struct text demangled = {0}, visible = {0};
    demangle_add(&demangled, labels->profile->functions[function].name, labels->style);
    text_add_visible(&visible, text_string(&demangled));
    labels->made[function] = arena_copy_string(&labels->arena, text_string(&visible));
    text_free(&demangled);
    text_free(&visible);
  }
  return labels->made[function];
}

struct short_name labels_short_name(struct labels *labels, uint32_t function) {
  const char *label = labels_get(labels, function);
  const char *raw = function == NO_FUNCTION ? label : labels->profile->functions[function].name;
  return (struct short_name){label, raw, label};
}

void labels_free(struct labels *labels) {
  arena_free(&labels->arena);
  labels->made = NULL;
}
