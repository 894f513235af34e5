/* The hosts of the largest build are sorted by a hash of their content and cut in the middle, so
 * that neither names nor order matter, and copies of one file stay together.
 *
 * Where the middle lies, and which build is the largest, is known only at the end. So each file is
 * added at once to the half that the top bit of its hash suggests. That is wrong only for the few
 * hosts near the middle and for those of other builds, which are then read again and corrected. */
#include "check/compare/halves.h"

#include "base/threads.h"

#include <math.h>

/* A branch, a call or a place with samples, known by a 64-bit hash. */
struct edge {
  uint64_t key, counts[2];
};

struct edge_table {
  ARRAY(struct edge) edges; /* In the order first seen, which later files mostly repeat. */
  struct index index;
  uint32_t last;
  ARRAY(uint64_t) name_hashes; /* Of fdata's symbols. */
  ARRAY(uint32_t) slot_edges;  /* For fdata's slots; INDEX_NONE if it is no edge. */
};

struct halves {
  struct edge_table *tables; /* For each thread. An edge may stand in several, or twice in one. */
  unsigned threads;
};

/* One pass over a file, which adds each count to both halves, times -1, 0 or 1. */
struct pass {
  struct edge_table *table;
  uint64_t factors[2];
  uint64_t content; /* The result: a hash of all edges and counts. */
  host_edge_list *copy;
};

struct halves *halves_new(unsigned threads) {
  struct halves *halves = allocate(1, sizeof *halves);
  *halves = (struct halves){allocate(threads, sizeof *halves->tables), threads};
  return halves;
}

void halves_free(struct halves *halves) {
  for (struct edge_table *table = halves->tables; table < halves->tables + halves->threads;
       table++) {
    free(table->edges.items);
    index_free(&table->index);
    free(table->name_hashes.items);
    free(table->slot_edges.items);
  }
  free(halves->tables);
  free(halves);
}

static inline uint64_t edge_key(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  return hash_bytes((uint64_t[]){a, b, c, d}, 4 * sizeof(uint64_t));
}

static uint32_t new_edge(struct edge_table *table, uint64_t key) {
  *ARRAY_PUSH(table->edges) = (struct edge){key};
  return (uint32_t)table->edges.count - 1;
}

static inline uint32_t find_edge(struct edge_table *table, uint64_t key) {
  enum { LOOKAHEAD = 8 };
  for (uint32_t id = table->last + 1; id < MIN(table->last + LOOKAHEAD, table->edges.count); id++)
    if (table->edges.items[id].key == key)
      return table->last = id;
  struct index_probe probe = index_probe(&table->index, key);
  for (uint32_t id; (id = index_next(&table->index, &probe)) != INDEX_NONE;)
    if (table->edges.items[id].key == key)
      return table->last = id;
  index_insert(&table->index, &probe, (uint32_t)table->edges.count);
  return table->last = new_edge(table, key);
}

static inline void add_count(struct pass *pass, uint32_t id, uint64_t count) {
  struct edge *edge = &pass->table->edges.items[id];
  edge->counts[0] += pass->factors[0] * count;
  edge->counts[1] += pass->factors[1] * count;
  pass->content += edge->key * count;
  if (pass->copy)
    *ARRAY_PUSH(*pass->copy) = (struct host_edge){edge->key, count};
}

/* The loader's slots are distinct already, so they need no index. */
static inline void add_records(struct pass *pass, const struct record_sum *sum) {
  struct edge_table *table = pass->table;
  for (size_t i = table->name_hashes.count; i < sum->symbols.list.count; i++) {
    struct name name = sum->symbols.list.items[i];
    *ARRAY_PUSH(table->name_hashes) = hash_bytes(name.text, name.length);
  }
  for (size_t i = table->slot_edges.count; i < sum->slots.count; i++) {
    struct record_key key = sum->slots.items[i].key;
    const uint64_t *names = table->name_hashes.items;
    uint64_t hash = edge_key(names[key.from], key.from_offset, names[key.to], key.to_offset);
    *ARRAY_PUSH(table->slot_edges) =
        symbol_kind_of(&sum->symbols, key.from) == SYMBOL_CODE ? new_edge(table, hash) : INDEX_NONE;
  }
  const uint32_t *edges = table->slot_edges.items;
  const struct pending_record *records = sum->pending.items;
  for (size_t i = 0, count = sum->pending.count; i < count; i++)
    if (edges[records[i].slot] != INDEX_NONE)
      add_count(pass, edges[records[i].slot], records[i].count);
}

static inline void add_blocks(struct pass *pass, const struct block_set *set, bool samples) {
  uint64_t *names = allocate(set->functions.count, sizeof *names);
  for (size_t f = 0; f < set->functions.count; f++)
    names[f] = hash_bytes(set->functions.items[f].name.text, set->functions.items[f].name.length);
  for (size_t f = 0; f < set->functions.count; f++) {
    const struct flat_function *function = &set->functions.items[f];
    for (const struct item *item = function->items; item < function->items + function->item_count;
         item++) {
      if (!item_has_weight(item, samples) || item->counts[samples] == 0)
        continue;
      bool names_callee = item_kind(item) == ITEM_CALL && item->target != NO_FUNCTION;
      uint64_t key = samples ? edge_key(names[f], item->rank, 0, 0)
                             : edge_key(names[f], item->rank, item->site,
                                        names_callee ? names[item->target] : item->target);
      add_count(pass, find_edge(pass->table, key), item->counts[samples]);
    }
  }
  free(names);
}

static inline void add_traces(struct pass *pass, const struct trace_sum *sum) {
  for (size_t i = 0; i < sum->slots.count; i++) {
    const struct trace_key *key = &sum->slots.items[i].key;
    uint64_t hash = edge_key(key->kind, key->addresses[0], key->addresses[1], key->addresses[2]);
    add_count(pass, find_edge(pass->table, hash), sum->slots.items[i].count);
  }
}

static uint64_t add_file(struct pass pass, const struct file_view *file) {
  if (file->records)
    add_records(&pass, file->records);
  else if (file->blocks)
    add_blocks(&pass, file->blocks, file->header->samples);
  else if (file->traces)
    add_traces(&pass, file->traces);
  return pass.content;
}

static unsigned likely_half(const struct host *host) {
  return host->sketch.hash >> 63;
}

void halves_add(struct halves *halves, unsigned thread, const struct file_view *file,
                struct host *host) {
  struct pass pass = {&halves->tables[thread],
                      .copy = host->report->is_stream ? &host->edges : NULL};
  pass.factors[likely_half(host)] = 1;
  host->content = add_file(pass, file);
}

struct correction {
  const struct host *host;
  uint64_t factors[2];
  bool has_failed;
};

struct corrections {
  struct halves *halves;
  struct loader *loaders;
  ARRAY(struct correction) list;
};

static void correct(void *context, size_t job, unsigned thread) {
  const struct corrections *all = context;
  struct correction *correction = &all->list.items[job];
  const struct host *host = correction->host;
  struct pass pass = {&all->halves->tables[thread],
                      {correction->factors[0], correction->factors[1]}};
  struct error err;
  for (size_t i = 0; i < host->edges.count; i++)
    add_count(&pass, find_edge(pass.table, host->edges.items[i].key), host->edges.items[i].count);
  if (!host->report->is_stream) /* The file may have changed meanwhile. */
    correction->has_failed = !loader_read(&all->loaders[thread], host->report->path, &err) ||
                             add_file(pass, &all->loaders[thread].file) != host->content;
}

/* `half` is 0, 1, or 2 for neither. */
static void assign(struct corrections *corrections, const struct host *host, unsigned half) {
  unsigned likely = likely_half(host);
  if (half != likely)
    *ARRAY_PUSH(corrections->list) = (struct correction){
        host, {(uint64_t)(half == 0) - (likely == 0), (uint64_t)(half == 1) - (likely == 1)}};
}

static int compare_content(const void *left, const void *right) {
  const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;
  return a->sketch.hash != b->sketch.hash ? COMPARE(a->sketch.hash, b->sketch.hash)
                                          : COMPARE(a->content, b->content);
}

/* The sum of min(share in one half, share in the other), in integers so that no order matters. */
static double overlap_of(struct edge *const *edges, size_t count) {
  unsigned __int128 totals[2] = {0}, shared = 0;
  for (size_t i = 0; i < count; i++)
    for (int half = 0; half < 2; half++)
      totals[half] += edges[i]->counts[half];
  if (totals[0] == 0 || totals[1] == 0 || totals[0] + totals[1] > UINT64_MAX)
    return NAN;
  for (size_t i = 0; i < count; i++)
    shared += MIN(edges[i]->counts[0] * totals[1], edges[i]->counts[1] * totals[0]);
  return (double)shared / (double)(totals[0] * totals[1]);
}

static double join_and_compare(struct halves *halves) {
  size_t most = 0, count = 0;
  for (unsigned i = 0; i < halves->threads; i++)
    most += halves->tables[i].edges.count;
  struct edge **edges = allocate(most, sizeof(struct edge *));
  struct index index = {0};
  for (struct edge_table *table = halves->tables; table < halves->tables + halves->threads;
       table++) {
    index_free(&table->index);
    for (size_t i = 0; i < table->edges.count; i++) {
      enum { AHEAD = 16 };
      struct edge *edge = &table->edges.items[i];
      index_prefetch(&index, table->edges.items[MIN(i + AHEAD, table->edges.count - 1)].key);
      struct index_probe probe = index_probe(&index, edge->key);
      uint32_t id = index_next(&index, &probe);
      while (id != INDEX_NONE && edges[id]->key != edge->key)
        id = index_next(&index, &probe);
      if (id == INDEX_NONE) {
        index_insert(&index, &probe, (uint32_t)count);
        edges[count++] = edge;
      } else {
        edges[id]->counts[0] += edge->counts[0];
        edges[id]->counts[1] += edge->counts[1];
      }
    }
  }
  double overlap = overlap_of(edges, count);
  index_free(&index);
  free(edges);
  return overlap;
}

double halves_overlap(struct halves *halves, struct loader *loaders, struct host *hosts,
                      size_t count) {
  struct corrections corrections = {halves, loaders};
  host_list members = {0};
  uint64_t weight = 0;
  for (struct host *host = hosts; host < hosts + count; host++) {
    if (host->build == 0) {
      *ARRAY_PUSH(members) = host;
      weight = count_add(weight, host->weight);
    } else if (host->format) {
      assign(&corrections, host, 2);
    }
  }
  sort(members.items, members.count, sizeof(struct host *), compare_content);
  for (size_t i = 0; i < members.count; i++)
    assign(&corrections, members.items[i], 2 * i >= members.count);
  bool ok = members.count >= 2 && weight < UINT64_MAX;
  if (ok)
    threads_run(threads_for(halves->threads, corrections.list.count), corrections.list.count,
                correct, &corrections);
  for (size_t i = 0; i < corrections.list.count; i++)
    ok &= !corrections.list.items[i].has_failed;
  free(corrections.list.items);
  free(members.items);
  return ok ? join_and_compare(halves) : NAN;
}
