/* Rewrites a profile so that one release of BOLT reads it. Keys that the release would reject are
 * dropped, and a message counts them. Where its counts would be lost all the same, it fails. */
#include "merge/for_bolt.h"

#include "base/map.h"
#include "model/release.h"
#include "model/trace.h"
#include "report/figures.h"

struct dropped_key {
  char what[300]; /* "LEVEL key 'NAME'" */
  uint64_t places;
  UT_hash_handle hh;
};

struct rewrite {
  struct profile *profile;
  unsigned release;
  bool drops_probes;
  struct dropped_key *dropped;
};

static bool knows(const struct rewrite *self, enum key key) {
  return key != KEY_UNKNOWN && (releases_knowing(key) & release_bit(self->release));
}

static void count_dropped(struct rewrite *self, const char *key, enum level level) {
  char what[sizeof self->dropped->what];
  snprintf(what, sizeof what, "%s key '%.200s'", level_name(level), key);
  struct dropped_key *dropped;
  HASH_FIND_STR(self->dropped, what, dropped);
  if (!dropped) {
    dropped = allocate(1, sizeof *dropped);
    memcpy(dropped->what, what, sizeof what);
    HASH_ADD_STR(self->dropped, what, dropped);
  }
  dropped->places++;
}

/* `value` is in the reader's canonical spelling, where a key lies between a space and a colon. */
static bool knows_inner_keys(const struct rewrite *self, const char *value, enum level level) {
  for (const char *colon = value; (colon = strchr(colon, ':')); colon++) {
    const char *space = memrchr(value, ' ', (size_t)(colon - value));
    if (!space || !knows(self, schema_find(level, space + 1, (size_t)(colon - space - 1))))
      return false;
  }
  return true;
}

/* The keys of one form of probes refer to each other, so they stay or go together. */
static void judge_probes(struct rewrite *self, const struct attribute **list, enum level level) {
  for (const struct attribute *at = *list; at && !self->drops_probes; at = at->next) {
    enum key key = schema_find(level, at->key, strlen(at->key));
    self->drops_probes =
        key != KEY_UNKNOWN &&
        !(knows(self, key) && knows_inner_keys(self, at->value, schema[key].inner));
  }
}

/* An attribute is a probe key or an unknown one. */
static void drop_attributes(struct rewrite *self, const struct attribute **list, enum level level) {
  const struct attribute *at = *list;
  for (*list = NULL; at; at = at->next) {
    if (self->drops_probes || schema_find(level, at->key, strlen(at->key)) == KEY_UNKNOWN) {
      count_dropped(self, at->key, level);
      continue;
    }
    struct attribute *kept = arena_allocate(&self->profile->arena, 1, sizeof *kept);
    *kept = (struct attribute){NULL, at->key, at->value};
    *list = kept;
    list = &kept->next;
  }
}

static inline void each_attribute_list(struct rewrite *self,
                                       void (*visit)(struct rewrite *, const struct attribute **,
                                                     enum level)) {
  struct profile *profile = self->profile;
  visit(self, &profile->attributes, LEVEL_TOP);
  visit(self, &profile->header_attributes, LEVEL_HEADER);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function *function = &profile->functions[f];
    visit(self, &function->attributes, LEVEL_FUNCTION);
    for (uint32_t b = 0; b < function->block_count; b++) {
      struct block *block = &function->blocks[b];
      visit(self, &block->attributes, LEVEL_BLOCK);
      for (uint32_t i = 0; i < block->call_count; i++)
        visit(self, &block->calls[i].attributes, LEVEL_CALL);
      for (uint32_t i = 0; i < block->successor_count; i++)
        visit(self, &block->successors[i].attributes, LEVEL_SUCCESSOR);
    }
  }
}

/* True, and counted, if a key that is `present` must go. */
static bool drops(struct rewrite *self, enum key key, bool present) {
  if (!present || knows(self, key))
    return false;
  count_dropped(self, schema[key].name, schema[key].level);
  return true;
}

static void drop_newer_keys(struct rewrite *self) {
  struct profile *profile = self->profile;
  if (drops(self, KEY_DFS_ORDER, profile->header.states_dfs_order))
    profile->header.states_dfs_order = false;
  if (drops(self, KEY_HASH_FUNC, profile->header.states_hash_func))
    profile->header.states_hash_func = false;
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function *function = &profile->functions[f];
    if (drops(self, KEY_EXTERN, function->extern_count))
      function->extern_count = 0;
    for (uint32_t b = 0; b < function->block_count; b++)
      if (drops(self, KEY_BLOCK_HASH, function->blocks[b].hash))
        function->blocks[b].hash = 0;
  }
}

/* BOLT looks only for words such as "cycles" in the name. The first is the one that is written. */
static void respell_event(const struct header *header, string_list *messages) {
  char *event = header->events.count ? header->events.items[0] : NULL;
  if (!event || !strchr(event, ','))
    return;
  for (char *comma = event; (comma = strchr(comma, ','));)
    *comma = ';';
  strings_add_format(messages, "BOLT rejects a comma in an event, so it is written as '%s'", event);
}

static bool has_block_hashes(const struct profile *profile) {
  for (uint32_t f = 0; f < profile->function_count; f++)
    for (uint32_t b = 0; b < profile->functions[f].block_count; b++)
      if (profile->functions[f].blocks[b].hash)
        return true;
  return false;
}

static bool check_hashes(const struct rewrite *self, struct error *err) {
  const struct header *header = &self->profile->header;
  if (releases_hashing_like(header, has_block_hashes(self->profile)) & release_bit(self->release))
    return true;
  const char *reason =
      !header->dfs_order && !knows(self, KEY_DFS_ORDER)
          ? "the block ids are in address order (dfs-order: false), and it knows only depth-first "
            "order"
      : header->xxh3 ? "it cannot compute xxh3 hashes"
                     : "the hashes are the std-hash of another release";
  return error_set(err,
                   "no rewrite makes this profile of use to BOLT %u: %s, so it would discard the "
                   "counts as stale; give it fdata, which every release reads",
                   self->release, reason);
}

static bool rewrite_yaml(struct rewrite *self, string_list *messages, struct error *err) {
  if (!check_hashes(self, err))
    return false;
  drop_newer_keys(self);
  each_attribute_list(self, judge_probes);
  each_attribute_list(self, drop_attributes);
  respell_event(&self->profile->header, messages);
  for (const struct dropped_key *key = self->dropped; key; key = key->hh.next)
    strings_add_format(messages, "for BOLT %u, dropped the %s in %s place%s", self->release,
                       key->what, figure_count(key->places).text, plural(key->places));
  if (!self->profile->header.xxh3)
    strings_add_format(messages,
                       "warning: std-hash differs in each release, so BOLT %u can use the result "
                       "only if it wrote the inputs",
                       self->release);
  return true;
}

static bool rewrite_traces(const struct rewrite *self, string_list *messages, struct error *err) {
  struct profile *profile = self->profile;
  bool reads_all = releases_with(READS_EVERY_TRACE) & release_bit(self->release), dropped = false;
  for (size_t i = 0; i < profile->trace_count; i++) {
    struct trace *trace = &profile->traces[i];
    if (!reads_all && !trace_kinds[trace->kind].in_every_release)
      return error_set(err,
                       "BOLT %u does not read '%c' records, and rewriting them takes the binary; "
                       "convert with a newer perf2bolt --pa, since every release reads its fdata",
                       self->release, trace_kinds[trace->kind].letter);
    if (trace->kind == TRACE_SAMPLE && !profile->header.samples)
      return error_set(err, "perf2bolt reads either samples or branches, and would ignore the "
                            "others; merge the 'S' records apart");
    if (trace->kind != TRACE_BRANCH && trace->mispredictions) {
      trace->mispredictions = 0;
      dropped = true;
    }
  }
  if (dropped)
    strings_add_format(messages, "for BOLT %u, dropped the mispredictions of 'T' and 'R' records",
                       self->release);
  if (!reads_all && profile->header.events.count > 0) {
    strings_free(&profile->header.events);
    strings_add_format(messages, "for BOLT %u, dropped the 'E' records", self->release);
  }
  return true;
}

static bool has_counts(const struct profile *profile) {
  bool found = profile->weight > 0;
  for (uint32_t f = 0; !found && f < profile->function_count; f++)
    found = profile->functions[f].exec_count > 0;
  for (size_t i = 0; !found && i < profile->record_count; i++)
    found = profile->records[i].count > 0;
  return found;
}

bool for_bolt(struct profile *profile, unsigned release, string_list *messages, struct error *err) {
  if (!has_counts(profile))
    return error_set(err, "the result has no counts, so it is of no use to BOLT %u", release);
  struct rewrite self = {profile, release};
  enum profile_format format = profile->header.format;
  bool ok = format == FORMAT_YAML ? rewrite_yaml(&self, messages, err)
                                  : format == FORMAT_FDATA || rewrite_traces(&self, messages, err);
  if (ok && !(releases_with(WAS_RUN) & release_bit(release)))
    strings_add_format(messages,
                       "note: boltprof's tests did not run BOLT %u; what it reads is "
                       "inferred from LLVM's history",
                       release);
  MAP_FREE(self.dropped);
  return ok;
}
