#include "format/dump/passes.h"

#include "base/map.h"
#include "format/dump/consume.h"

#include <ctype.h>
#include <strings.h>

struct dump_repeats {
  uint32_t key[2], count;
  UT_hash_handle hh;
};

uint32_t dump_passes_add(struct dump_passes *passes, struct line function, struct line title) {
  consume_words(&title, "after ");
  uint32_t key[] = {names_intern(&passes->titles, title.text, title.length),
                    names_intern(&passes->functions, function.text, function.length)};
  struct dump_repeats *repeats;
  HASH_FIND(hh, passes->repeats, key, sizeof key, repeats);
  if (!repeats) {
    repeats = allocate(1, sizeof *repeats);
    memcpy(repeats->key, key, sizeof key);
    HASH_ADD(hh, passes->repeats, key, sizeof key, repeats);
  }
  struct text name = {0};
  text_add(&name, title.text, title.length);
  if (++repeats->count > 1)
    text_add_format(&name, "#%u", repeats->count);
  uint32_t pass = names_intern(&passes->names, name.bytes, name.length);
  text_free(&name);
  return pass;
}

static int folded(char byte) {
  return byte == ' ' || byte == '_' ? '-' : tolower((unsigned char)byte);
}

static bool is_named(const char *pass, const char *name) {
  if (strncasecmp(name, "after", 5) == 0 && folded(name[5]) == '-')
    name += 6;
  for (; *pass && folded(*pass) == folded(*name); pass++)
    name++;
  return !*pass && (!*name || strcmp(name, "#1") == 0);
}

unsigned dump_pass_rank(const char *pass, const char *wanted) {
  if (wanted)
    return is_named(pass, wanted);
  /* Every release prints this one, with all counts in place and before any optimisation. */
  if (is_named(pass, "building cfg"))
    return 4;
  if (is_named(pass, "attaching profile"))
    return 3;
  return is_named(pass, "disassembly") || is_named(pass, "while building cfg") ? 1 : 2;
}

void dump_passes_list(const struct dump_passes *passes, struct text *out) {
  for (uint32_t i = 0; i < passes->names.list.count; i++)
    text_add_format(out, "%s'%s'", i > 0 ? ", " : "", names_text(&passes->names, i));
}

void dump_passes_free(struct dump_passes *passes) {
  names_free(&passes->names);
  names_free(&passes->titles);
  names_free(&passes->functions);
  MAP_FREE(passes->repeats);
  *passes = (struct dump_passes){0};
}
