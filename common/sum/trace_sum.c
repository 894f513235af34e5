#include "sum/trace_sum.h"

uint32_t trace_sum_objects(struct trace_sum *sum, const char *prefixes, size_t length) {
  return names_intern(&sum->objects, prefixes, length) + 1;
}

struct trace_slot *trace_sum_insert(struct trace_sum *sum, const struct trace_key *key) {
  struct index_probe probe = index_probe(&sum->index, trace_key_hash(key));
  index_insert(&sum->index, &probe, (uint32_t)sum->slots.count);
  struct trace_slot *slot = ARRAY_PUSH(sum->slots);
  *slot = (struct trace_slot){*key};
  return slot;
}

uint64_t trace_sum_weight(const struct trace_sum *sum) {
  uint64_t events = 0, fall_throughs = 0;
  for (size_t i = 0; i < sum->slots.count; i++) {
    const struct trace_slot *slot = &sum->slots.items[i];
    if (slot->key.kind == TRACE_SAMPLE || trace_has_branch(slot->key.kind, slot->key.addresses))
      events = count_add(events, slot->count);
    else
      fall_throughs = count_add(fall_throughs, slot->count);
  }
  return events ? events : fall_throughs;
}

void trace_sum_move(struct trace_sum *into, struct trace_sum *from, struct weight weight) {
  for (size_t i = 0; i < from->slots.count; i++) {
    struct trace_slot source = from->slots.items[i];
    if (source.key.objects) {
      struct name prefixes = from->objects.list.items[source.key.objects - 1];
      source.key.objects = trace_sum_objects(into, prefixes.text, prefixes.length);
    }
    struct trace_slot *slot = trace_sum_slot(into, &source.key);
    size_t id = (size_t)(slot - into->slots.items);
    counter_add(slot->counts, fine_pair_get(&into->fine, id, weight_is_fractional(weight)),
                source.counts, weight);
    counter_add_fine(&into->fine, id, fine_pair_find(&from->fine, i));
  }
  trace_sum_free(from);
}

static struct trace trace_of(const struct trace_slot *slot, const char *prefixes) {
  struct trace trace = {slot->key.kind, .count = slot->count,
                        .mispredictions = slot->mispredictions};
  memcpy(trace.addresses, slot->key.addresses, sizeof trace.addresses);
  for (int i = 0; prefixes && i < TRACE_ADDRESSES; i++, prefixes += strlen(prefixes) + 1)
    trace.objects[i] = *prefixes ? prefixes : NULL;
  return trace;
}

void trace_sum_finish(struct trace_sum *sum, struct profile *profile, bool *saturated) {
  const char **prefixes = allocate(sum->objects.list.count + 1, sizeof *prefixes);
  for (size_t i = 0; i < sum->objects.list.count; i++)
    prefixes[i + 1] = arena_copy(&profile->arena, sum->objects.list.items[i].text,
                                 sum->objects.list.items[i].length);
  profile->traces = arena_allocate(&profile->arena, sum->slots.count, sizeof *profile->traces);
  for (size_t i = 0; i < sum->slots.count; i++) {
    struct trace_slot *slot = &sum->slots.items[i];
    if (counter_round(slot->counts, fine_pair_find(&sum->fine, i), saturated))
      profile->traces[profile->trace_count++] = trace_of(slot, prefixes[slot->key.objects]);
  }
  sort(profile->traces, profile->trace_count, sizeof *profile->traces, trace_compare);
  profile->weight = trace_sum_weight(sum);
  free(prefixes);
  trace_sum_free(sum);
}

void trace_sum_free(struct trace_sum *sum) {
  free(sum->slots.items);
  free(sum->fine.items);
  index_free(&sum->index);
  names_free(&sum->objects);
  *sum = (struct trace_sum){0};
}
