#include "base/names.h"

#include "base/scan.h"

static inline uint32_t find(const struct names *names, struct index_probe *probe, const void *text,
                            size_t length) {
  for (uint32_t id; (id = index_next(&names->index, probe)) != INDEX_NONE;) {
    const struct name *name = &names->list.items[id];
    if (name->length == length && (length == 0 || memcmp(name->text, text, length) == 0))
      return id;
  }
  return INDEX_NONE;
}

uint32_t names_find(const struct names *names, const void *text, size_t length) {
  struct index_probe probe = index_probe(&names->index, hash_bytes(text, length));
  return find(names, &probe, text, length);
}

void names_guess(const struct names *names, const struct name *texts, size_t count, uint32_t *ids) {
  uint64_t hashes[NAMES_BATCH];
  for (size_t i = 0; i < count; i++)
    index_prefetch(&names->index, hashes[i] = hash_bytes(texts[i].text, texts[i].length));
  for (size_t i = 0; i < count; i++) {
    struct index_probe probe = index_probe(&names->index, hashes[i]);
    if ((ids[i] = index_next(&names->index, &probe)) != INDEX_NONE)
      __builtin_prefetch(&names->list.items[ids[i]]);
  }
  for (size_t i = 0; i < count; i++)
    for (size_t line = 0; line < 3 && ids[i] != INDEX_NONE; line++)
      __builtin_prefetch(names_text(names, ids[i]) + 64 * line);
}

uint32_t names_intern(struct names *names, const void *text, size_t length) {
  struct index_probe probe = index_probe(&names->index, hash_bytes(text, length));
  uint32_t id = find(names, &probe, text, length);
  if (id != INDEX_NONE)
    return id;
  id = (uint32_t)names->list.count;
  *ARRAY_PUSH(names->list) = (struct name){arena_copy(&names->arena, text, length), length};
  index_insert(&names->index, &probe, id);
  return id;
}

uint32_t names_intern_string(struct names *names, const char *string) {
  return names_intern(names, string, strlen(string));
}

/* Eight bytes of a name, as a number that orders like them. */
struct sort_key {
  uint64_t word;
  uint32_t id;
};

static uint64_t word_at(struct name name, size_t depth) {
  if (depth >= name.length)
    return 0;
  uint64_t word = __builtin_bswap64(scan_word(name.text + depth));
  return name.length - depth >= 8 ? word : word & ~(UINT64_MAX >> 8 * (name.length - depth));
}

/* A run of keys whose names agree on their first `depth` bytes. */
struct tie {
  size_t start, count, depth;
};

static int compare_words(const void *a, const void *b) {
  return COMPARE(((const struct sort_key *)a)->word, ((const struct sort_key *)b)->word);
}

/* Mangled names share long prefixes, so this sorts by eight bytes at a time, and goes on only with
 * the names that tie. */
uint32_t *names_sorted(const struct names *names) {
  size_t count = names->list.count;
  struct sort_key *keys = allocate(count, sizeof *keys);
  for (uint32_t id = 0; id < count; id++)
    keys[id].id = id;
  ARRAY(struct tie) ties = {0};
  *ARRAY_PUSH(ties) = (struct tie){0, count, 0};
  while (ties.count > 0) {
    struct tie tie = ties.items[--ties.count];
    struct sort_key *run = keys + tie.start;
    for (size_t i = 0; i < tie.count; i++)
      run[i].word = word_at(names->list.items[run[i].id], tie.depth);
    sort_nearly_sorted(run, tie.count, sizeof *run, compare_words);
    for (size_t first = 0, end = 0; first < tie.count; first = end) {
      while (end < tie.count && run[end].word == run[first].word)
        end++;
      if (end - first > 1 && run[first].word != 0)
        *ARRAY_PUSH(ties) = (struct tie){tie.start + first, end - first, tie.depth + 8};
    }
  }
  uint32_t *ids = allocate(count, sizeof *ids);
  for (size_t i = 0; i < count; i++)
    ids[i] = keys[i].id;
  free(ties.items);
  free(keys);
  return ids;
}

void names_free(struct names *names) {
  free(names->list.items);
  index_free(&names->index);
  arena_free(&names->arena);
  *names = (struct names){0};
}
