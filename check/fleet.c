/* Reduces each file to a host. fleet_compare.c judges the hosts. */
#include "check/fleet.h"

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
    if (record_sum_kind(sum, symbol) == SYMBOL_CODE)
      sketch_add(builder, scratch->hashes.items[symbol], scratch->weights.items[symbol]);
    scratch->weights.items[symbol] = 0;
  }
  scratch->touched.count = 0;
}

static void sketch_entries(struct sketch_builder *builder, const struct block_set *set,
                           bool samples) {
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *entry = &set->functions.items[i];
    sketch_add(builder, hash_bytes(entry->name.text, entry->name.length),
               flat_function_weight(entry, samples));
  }
}

/* Without the binary, a stretch of addresses stands for a function. */
static void sketch_traces(struct sketch_builder *builder, const struct trace_sum *sum) {
  enum { STRETCH = 1024 };
  struct names stretches = {0};
  ARRAY(uint64_t) weights = {0};
  for (size_t i = 0; i < sum->slots.count; i++) {
    uint64_t stretch = sum->slots.items[i].key.addresses[0] / STRETCH;
    uint32_t id = names_intern(&stretches, &stretch, sizeof stretch);
    ARRAY_EXTEND(weights, (size_t)id + 1);
    weights.items[id] = count_add(weights.items[id], sum->slots.items[i].count);
  }
  for (uint32_t id = 0; id < weights.count; id++)
    sketch_add(builder, hash_bytes(names_text(&stretches, id), sizeof(uint64_t)),
               weights.items[id]);
  free(weights.items);
  names_free(&stretches);
}

/* Under the lock. One number for all headers that say the same of their counts. */
static uint32_t kind_of(struct fleet *fleet, const struct header *header) {
  struct text name = {0};
  text_add(&name,
           (char[]){(char)header->format, (char)header->samples, (char)header->bolted,
                    (char)header->dfs_order, (char)header->xxh3},
           5);
  for (size_t i = 0; i < header->events.count; i++)
    text_add(&name, header->events.items[i], strlen(header->events.items[i]) + 1);
  uint32_t kind = names_intern(&fleet->kind_names, name.bytes, name.length);
  text_free(&name);
  if (kind == fleet->kinds.count) {
    ARRAY_EXTEND(fleet->kinds, (size_t)kind + 1);
    header_add(&fleet->kinds.items[kind], header);
  }
  return kind;
}

static void describe(struct fleet *fleet, unsigned thread, const struct loader *loader,
                     struct host *host) {
  const struct header *header = &loader->header;
  struct sketch_builder builder = {0};
  if (header->format == FORMAT_FDATA)
    sketch_records(&builder, loader->file.records, &fleet->scratch[thread]);
  else if (header->format == FORMAT_YAML)
    sketch_entries(&builder, loader->file.blocks, header->samples);
  else
    sketch_traces(&builder, loader->file.traces);
  host->weight = builder.weight;
  host->sketch = sketch_finish(&builder);

  pthread_mutex_lock(&fleet->lock);
  host->kind = kind_of(fleet, header);
  struct census **census =
      &fleet->censuses[header->format][header->samples | header->bolted << 1 |
                                       header->dfs_order << 2 | header->xxh3 << 3];
  host->census = *census = *census ? *census : census_new(fleet->threads, true);
  pthread_mutex_unlock(&fleet->lock);
  host->signature = census_add(host->census, thread, &loader->file, loader->log.file,
                               (size_t)(host - fleet->hosts));
  host->build_id = host->signature->build_id;
}

void fleet_observe(struct fleet *fleet, size_t position, unsigned thread,
                   const struct loader *loader, const struct report *report) {
  struct host *host = &fleet->hosts[position];
  *host = (struct host){report, .build = NO_GROUP, .workload = NO_GROUP};
  if (report->has_counts && !report->is_damaged)
    describe(fleet, thread, loader, host);
}

void fleet_free(struct fleet *fleet) {
  if (!fleet)
    return;
  for (size_t i = 0; i < fleet->outliers.count; i++)
    free(fleet->outliers.items[i].reason);
  for (size_t i = 0; i < fleet->kinds.count; i++)
    header_free(&fleet->kinds.items[i]);
  for (unsigned i = 0; i < fleet->threads; i++) {
    free(fleet->scratch[i].weights.items);
    free(fleet->scratch[i].hashes.items);
    free(fleet->scratch[i].touched.items);
  }
  for (size_t format = 0; format < FORMAT_COUNT; format++)
    for (size_t i = 0; i < COUNT_OF(fleet->censuses[0]); i++)
      census_free(fleet->censuses[format][i]);
  names_free(&fleet->kind_names);
  pthread_mutex_destroy(&fleet->lock);
  free(fleet->kinds.items);
  free(fleet->scratch);
  free(fleet->outliers.items);
  free(fleet->builds.items);
  free(fleet->workloads.items);
  free(fleet->hosts);
  free(fleet);
}
