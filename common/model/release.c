#include "model/release.h"

release_set releases_with(unsigned traits) {
#define RELEASE_TRAITS(number, its_traits) its_traits,
  static const unsigned table[] = {RELEASES(RELEASE_TRAITS)};
  _Static_assert(COUNT_OF(table) == RELEASE_END - RELEASE_FIRST, "RELEASES has no gaps");
  release_set found = 0;
  for (unsigned i = 0; i < COUNT_OF(table); i++)
    found |= table[i] & traits ? release_bit(RELEASE_FIRST + i) : 0;
  return found;
}

release_set releases_knowing(enum key key) {
  release_set found = 0;
  for (unsigned release = schema[key].first; release <= schema[key].last && release < RELEASE_END;
       release++)
    found |= release_bit(release);
  return found;
}

release_set releases_hashing_like(const struct header *header, bool has_block_hashes) {
  release_set modern = releases_knowing(KEY_HASH_FUNC), ordered = releases_knowing(KEY_DFS_ORDER);
  if (header->xxh3)
    return modern;
  if (!header->states_dfs_order)
    return EVERY_RELEASE & ~ordered;
  /* merge-fdata adds `dfs-order: true` to the files of releases that know no other order, but
   * no block hashes. */
  return (header->dfs_order && !has_block_hashes ? EVERY_RELEASE : ordered) & ~modern;
}

void releases_describe(struct text *out, release_set releases) {
  const char *separator = "";
  for (unsigned first = RELEASE_FIRST; first < RELEASE_END; first++) {
    if (!(releases & release_bit(first)))
      continue;
    text_add_format(out, "%s%u", separator, first);
    separator = ", ";
    unsigned length = (unsigned)__builtin_ctz(~(releases >> (first - RELEASE_FIRST)));
    if (length > 2)
      text_add_format(out, "-%u", first += length - 1);
  }
  if (!releases)
    text_add_string(out, "none");
}

bool option_release(const struct option *option, const char *value, struct error *err) {
  const unsigned *release = option->target;
  if (option_number(option, value, err) && *release >= RELEASE_FIRST && *release < RELEASE_END)
    return true;
  return error_set(err, "expected a release of BOLT from %d to %d, found '%s'", RELEASE_FIRST,
                   RELEASE_END - 1, value);
}
