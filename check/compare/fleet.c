/* Reduces each file to a host: its weight, its format, its signature and a sketch of its workload.
 * outliers.c compares the hosts. */
#include "check/compare/fleet.h"

/* Numbered like the symbols of one thread's sum. */
struct symbol_weights {
  ARRAY(uint64_t) weights; /* All 0 between files. */
  ARRAY(uint64_t) hashes;
  ARRAY(uint32_t) touched;
};

struct fleet *fleet_new(size_t hosts, unsigned threads) {
  struct fleet *fleet = allocate(1, sizeof *fleet);
  fleet->hosts = allocate(hosts, sizeof *fleet->hosts);
  fleet->host_count = hosts;
  fleet->scratch = allocate(threads, sizeof *fleet->scratch);
  fleet->threads = threads;
  fleet->halves = halves_new(threads);
  pthread_mutex_init(&fleet->lock, NULL);
  return fleet;
}

static void sketch_records(struct sketch_builder *builder, const struct record_sum *sum,
                           struct symbol_weights *scratch) {
  for (size_t i = scratch->hashes.count; i < sum->symbols.list.count; i++) {
    struct name name = sum->symbols.list.items[i];
    *ARRAY_PUSH(scratch->hashes) = hash_bytes(name.text, name.length);
    *ARRAY_PUSH(scratch->weights) = 0;
  }
  for (size_t i = 0; i < sum->pending.count; i++) {
    struct pending_record record = sum->pending.items[i];
    uint32_t symbol = sum->slots.items[record.slot].key.from;
    uint64_t *weight = &scratch->weights.items[symbol];
    if (*weight == 0 && record.count > 0)
      *ARRAY_PUSH(scratch->touched) = symbol;
    *weight = count_add(*weight, record.count);
  }
  for (size_t i = 0; i < scratch->touched.count; i++) {
    uint32_t symbol = scratch->touched.items[i];
    if (symbol_kind_of(&sum->symbols, symbol) == SYMBOL_CODE)
      sketch_add(builder, scratch->hashes.items[symbol], scratch->weights.items[symbol]);
    scratch->weights.items[symbol] = 0;
  }
  scratch->touched.count = 0;
}

static void sketch_blocks(struct sketch_builder *builder, const struct block_set *set,
                          bool samples) {
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *function = &set->functions.items[i];
    sketch_add(builder, hash_bytes(function->name.text, function->name.length),
               flat_function_weight(function, samples));
  }
}

/* Without the binary, a stretch of addresses stands for a function. */
static void sketch_traces(struct sketch_builder *builder, const struct trace_sum *sum) {
  enum { STRETCH = 1024 };
  struct number_map *stretches = NULL;
  for (size_t i = 0; i < sum->slots.count; i++) {
    uint64_t stretch = sum->slots.items[i].key.addresses[0] / STRETCH;
    number_map_add(&stretches, stretch, 0, 0);
    struct number_map *weight = number_map_find(stretches, stretch, 0);
    weight->value = count_add(weight->value, sum->slots.items[i].counts[0]);
  }
  for (const struct number_map *stretch = stretches; stretch; stretch = stretch->hh.next)
    sketch_add(builder, hash_bytes(stretch->key, sizeof(uint64_t)), stretch->value);
  number_map_free(&stretches);
}

/* Under the lock. */
static struct host_format *format_of(struct fleet *fleet, const struct header *header) {
  const char traits[] = {(char)header->format, (char)header->samples, (char)header->bolted,
                         (char)header->dfs_order, (char)header->xxh3};
  struct text key = {0};
  text_add(&key, traits, sizeof traits);
  for (size_t i = 0; i < header->events.count; i++)
    text_add(&key, header->events.items[i], strlen(header->events.items[i]) + 1);
  struct host_format *format, *similar = fleet->formats;
  HASH_FIND(hh, fleet->formats, key.bytes, key.length, format);
  if (format) {
    text_free(&key);
    return format;
  }
  while (similar && memcmp(similar->key.bytes, traits, sizeof traits) != 0)
    similar = similar->hh.next;
  format = allocate(1, sizeof *format);
  *format =
      (struct host_format){key, .owns_census = !similar,
                           .census = similar ? similar->census : census_new(fleet->threads, true)};
  header_add(&format->header, header);
  HASH_ADD_KEYPTR(hh, fleet->formats, key.bytes, key.length, format);
  return format;
}

void fleet_observe(struct fleet *fleet, size_t position, unsigned thread,
                   const struct loader *loader, const struct report *report) {
  struct host *host = &fleet->hosts[position];
  *host = (struct host){report, .build = NO_GROUP, .workload = NO_GROUP};
  if (!report->has_counts || report->is_damaged)
    return;
  const struct file_view *file = &loader->file;
  struct sketch_builder builder = {0};
  if (file->records)
    sketch_records(&builder, file->records, &fleet->scratch[thread]);
  else if (file->blocks)
    sketch_blocks(&builder, file->blocks, file->header->samples);
  else
    sketch_traces(&builder, file->traces);
  host->weight = builder.weight;
  host->sketch = sketch_finish(&builder);
  pthread_mutex_lock(&fleet->lock);
  host->format = format_of(fleet, file->header);
  pthread_mutex_unlock(&fleet->lock);
  host->signature = census_add(host->format->census, thread, file, loader->log.file, position);
  halves_add(fleet->halves, thread, file, host);
}

void fleet_free(struct fleet *fleet) {
  if (!fleet)
    return;
  for (size_t i = 0; i < fleet->outliers.count; i++)
    free(fleet->outliers.items[i].reason);
  for (struct host_format *format = fleet->formats; format; format = format->hh.next) {
    text_free(&format->key);
    header_free(&format->header);
    census_free(format->owns_census ? format->census : NULL);
  }
  MAP_FREE(fleet->formats);
  for (size_t i = 0; i < fleet->host_count; i++)
    free(fleet->hosts[i].edges.items);
  halves_free(fleet->halves);
  for (unsigned i = 0; i < fleet->threads; i++) {
    free(fleet->scratch[i].weights.items);
    free(fleet->scratch[i].hashes.items);
    free(fleet->scratch[i].touched.items);
  }
  pthread_mutex_destroy(&fleet->lock);
  free(fleet->scratch);
  free(fleet->outliers.items);
  free(fleet->builds.items);
  free(fleet->workloads.items);
  free(fleet->hosts);
  free(fleet);
}
