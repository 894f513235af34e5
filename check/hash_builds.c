#include "check/hash_builds.h"

#include "report/figures.h"

/* The last one takes all hosts that fit no other. */
enum { MOST_BUILDS = 64 };

/* The first name, which no function has, stands for the build-id. */
enum { BUILD_ID_NAME = 0 };

struct variant {
  struct variant_key {
    uint64_t hash; /* Or the build-id's number. */
    uint32_t name, nblocks;
  } key;
  size_t hosts;
  bool is_contested; /* Its name has another. */
  bool is_outvoted;  /* More hosts have another. */
};

static uint32_t variant_number(struct hash_builds *self, struct variant_key key) {
  struct index_probe probe = index_probe(&self->index, hash_bytes(&key, sizeof key));
  for (uint32_t id; (id = index_next(&self->index, &probe)) != INDEX_NONE;)
    if (memcmp(&self->variants.items[id].key, &key, sizeof key) == 0)
      return id;
  index_insert(&self->index, &probe, (uint32_t)self->variants.count);
  *ARRAY_PUSH(self->variants) = (struct variant){key};
  return (uint32_t)self->variants.count - 1;
}

void hash_builds_observe(struct hash_builds *self, struct host *host, const struct block_set *set,
                         const char *build_id) {
  ARRAY(uint32_t) found = {0};
  names_intern(&self->names, "", 1);
  if (build_id && strcmp(build_id, "<unknown>") != 0) {
    uint32_t id = names_intern_string(&self->build_ids, build_id);
    host->build_id = names_text(&self->build_ids, id);
    *ARRAY_PUSH(found) = variant_number(self, (struct variant_key){id, BUILD_ID_NAME});
  }
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *entry = &set->functions.items[i];
    if (!flat_function_has_code(entry))
      continue;
    uint32_t name = names_intern(&self->names, entry->name.text, entry->name.length);
    *ARRAY_PUSH(found) =
        variant_number(self, (struct variant_key){entry->hash, name, entry->nblocks});
  }
  host->variant_words = self->variants.count / 64 + 1;
  host->variants = allocate(host->variant_words, sizeof *host->variants);
  for (size_t i = 0; i < found.count; i++) {
    host->variants[found.items[i] / 64] |= (uint64_t)1 << found.items[i] % 64;
    self->variants.items[found.items[i]].hosts++;
  }
  free(found.items);
}

/* The host's first contested variant from `id` on, or INDEX_NONE. */
static uint32_t next_contested(const struct hash_builds *self, const struct host *host,
                               uint32_t id) {
  for (; id / 64 < host->variant_words; id++) {
    uint64_t bits = host->variants[id / 64] >> id % 64;
    if (!bits)
      id |= 63;
    else if (self->variants.items[id += (uint32_t)__builtin_ctzll(bits)].is_contested)
      return id;
  }
  return INDEX_NONE;
}

#define EACH_CONTESTED(id, self, host)                                                             \
  for (uint32_t id = 0; ((id) = next_contested(self, host, id)) != INDEX_NONE; (id)++)

static void count_votes(struct hash_builds *self) {
  struct votes {
    size_t variants, most;
  } *names = allocate(self->names.list.count, sizeof *names);
  for (size_t i = 0; i < self->variants.count; i++) {
    struct votes *votes = &names[self->variants.items[i].key.name];
    *votes = (struct votes){votes->variants + 1, MAX(votes->most, self->variants.items[i].hosts)};
  }
  for (size_t i = 0; i < self->variants.count; i++) {
    struct variant *variant = &self->variants.items[i];
    variant->is_contested = names[variant->key.name].variants > 1;
    variant->is_outvoted = names[variant->key.name].most > variant->hosts;
  }
  free(names);
}

static bool conflicts(const struct hash_builds *self, const uint32_t *build, uint32_t id) {
  uint32_t held = build[self->variants.items[id].key.name];
  return held && held != id + 1;
}

static bool fits(const struct hash_builds *self, const uint32_t *build, const struct host *host) {
  EACH_CONTESTED(id, self, host) {
    if (conflicts(self, build, id))
      return false;
  }
  return true;
}

static void place(struct hash_builds *self, struct host *host) {
  uint32_t label = 0;
  while (label < MIN(self->builds.count, MOST_BUILDS - 1) &&
         !fits(self, self->builds.items[label], host))
    label++;
  if (label == self->builds.count)
    *ARRAY_PUSH(self->builds) = allocate(self->names.list.count, sizeof(uint32_t));
  EACH_CONTESTED(id, self, host) {
    self->builds.items[label][self->variants.items[id].key.name] = id + 1;
  }
  host->build = label;
}

struct candidate {
  size_t outvoted;
  struct host *host;
};

static int compare_candidates(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return a->outvoted != b->outvoted ? COMPARE(a->outvoted, b->outvoted) : COMPARE(a->host, b->host);
}

/* The most ordinary hosts go first. An odd one would draw in those that lack its odd functions. */
void hash_builds_assign(struct hash_builds *self, const host_list *hosts) {
  count_votes(self);
  struct candidate *order = allocate(hosts->count, sizeof *order);
  for (size_t i = 0; i < hosts->count; i++) {
    order[i].host = hosts->items[i];
    EACH_CONTESTED(id, self, hosts->items[i]) {
      order[i].outvoted += self->variants.items[id].is_outvoted;
    }
  }
  sort(order, hosts->count, sizeof *order, compare_candidates);
  for (size_t i = 0; i < hosts->count; i++)
    place(self, order[i].host);
  free(order);
}

void hash_builds_explain(const struct hash_builds *self, const struct host *host, uint32_t label,
                         struct text *out) {
  const char *example = NULL;
  size_t functions = 0;
  bool other_id = false;
  EACH_CONTESTED(id, self, host) {
    uint32_t name = self->variants.items[id].key.name;
    if (!conflicts(self, self->builds.items[label], id))
      continue;
    other_id |= name == BUILD_ID_NAME;
    const char *text = names_text(&self->names, name);
    if (name != BUILD_ID_NAME && (functions++ == 0 || strcmp(text, example) < 0))
      example = text;
  }
  if (other_id)
    text_add_format(out, "its build-id is %.100s%s", host->build_id, example ? ", and " : "");
  if (example)
    text_add_format(out, "the code differs in %s function%s, such as '%.200s'",
                    figure_count(functions).text, plural(functions), example);
  if (!other_id && !example)
    text_add_string(out, "it fits a smaller group of hosts too");
}

void hash_builds_free(struct hash_builds *self) {
  for (size_t i = 0; i < self->builds.count; i++)
    free(self->builds.items[i]);
  free(self->builds.items);
  free(self->variants.items);
  index_free(&self->index);
  names_free(&self->names);
  names_free(&self->build_ids);
}
