#include "import/events.h"

struct header event_header(const char *event, const char *source) {
  struct header header = {FORMAT_FDATA, .samples = true, .source = source, .events_source = source};
  if (*event)
    strings_add(&header.events, event);
  return header;
}

bool events_are_same(const char *a, const char *b) {
  struct header left = event_header(a, ""), right = event_header(b, "");
  struct error ignored;
  bool same = header_agrees(&left, &right, &ignored);
  header_free(&left);
  header_free(&right);
  return same;
}
