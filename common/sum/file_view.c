#include "sum/file_view.h"

#include "model/builder.h"
#include "sum/block_sum.h"

static void copy_records(const struct record_sum *sum, struct profile *profile) {
  struct builder builder = {0};
  uint32_t *symbols = allocate(sum->symbols.list.count, sizeof *symbols); /* Each plus one. */
  for (size_t i = 0; i < sum->pending.count; i++) {
    struct pending_record record = sum->pending.items[i];
    struct record_key key = sum->slots.items[record.slot].key;
    for (int end = 0; end < 2; end++) {
      uint32_t symbol = end ? key.to : key.from;
      const struct name *name = &sum->symbols.list.items[symbol];
      if (!symbols[symbol])
        symbols[symbol] = names_intern(&builder.names, name->text, name->length) + 1;
    }
    builder_add_record(&builder,
                       (struct record){symbols[key.from] - 1, symbols[key.to] - 1, key.from_offset,
                                       key.to_offset, record.count, record.mispredictions});
  }
  free(symbols);
  builder_finish(&builder, profile);
}

/* A sum rewrites the items that it is given, so it gets copies. */
static bool copy_blocks(const struct block_set *set, struct profile *profile, struct error *err) {
  struct arena scratch = {0};
  struct block_set copy = *set;
  copy.document.item_count = 0;
  copy.items.items = NULL;
  copy.functions.items =
      arena_allocate(&scratch, set->functions.count, sizeof *set->functions.items);
  for (size_t i = 0; i < set->functions.count; i++) {
    struct flat_function *function = &copy.functions.items[i];
    *function = set->functions.items[i];
    if (function->item_count > 0)
      function->items =
          (void *)arena_copy(&scratch, function->items, function->item_count * sizeof(struct item));
  }
  struct block_sum *sum = block_sum_new();
  bool ok = block_sum_add(sum, &copy, WEIGHT_ONE, err), saturated = false;
  arena_free(&scratch);
  if (ok)
    block_sum_to_profile(sum, profile, &saturated);
  block_sum_free(sum);
  return ok;
}

static void copy_traces(const struct trace_sum *sum, struct profile *profile) {
  struct trace_sum copy = {0};
  bool saturated = false;
  for (size_t i = 0; i < sum->objects.list.count; i++)
    trace_sum_objects(&copy, sum->objects.list.items[i].text, sum->objects.list.items[i].length);
  for (size_t i = 0; i < sum->slots.count; i++)
    *ARRAY_PUSH(copy.slots) = sum->slots.items[i];
  trace_sum_finish(&copy, profile, &saturated);
}

struct profile *file_view_profile(const struct file_view *file, struct error *err) {
  struct profile *profile = profile_new();
  header_add(&profile->header, file->header);
  if (file->records) {
    copy_records(file->records, profile);
  } else if (file->traces) {
    copy_traces(file->traces, profile);
  } else if (file->blocks && !copy_blocks(file->blocks, profile, err)) {
    profile_free(profile);
    return NULL;
  }
  return profile;
}
