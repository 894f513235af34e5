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

static bool starts_character(char byte) {
  return (byte & 0xC0) != 0x80;
}

void label_add_within(struct text *out, const char *label, size_t width) {
  size_t characters = 0;
  for (const char *at = label; *at; at++)
    characters += starts_character(*at);
  if (characters <= width || width < 3) {
    text_add_string(out, label);
    return;
  }
  size_t tail = (width - 3) / 3, head = width - 3 - tail, seen = 0;
  for (const char *at = label; *at; at++) {
    seen += starts_character(*at);
    if (seen <= head || seen > characters - tail)
      text_add_char(out, *at);
    else if (seen == head + 1 && starts_character(*at))
      text_add_string(out, "...");
  }
}

void labels_free(struct labels *labels) {
  arena_free(&labels->arena);
  labels->made = NULL;
}
