#include "builds/facts.h"

/* Facts and names are stored plus one here and in `slot_facts`; 0 is not yet known. */
struct symbol_use {
  uint64_t weight; /* In the current file, like the next two. */
  uint32_t records, offsets;
  uint32_t name, marks[FACT_OFFSET];
  bool is_code, has_hash;
};

/* Consecutive records of one function. */
struct run {
  const struct pending_record *last;
  uint64_t weight_so_far;
};

static uint32_t name_number(struct facts *facts, const char *name, size_t length) {
  uint32_t number = names_intern(&facts->names, name, length);
  if (number == facts->name_hashes.count)
    *ARRAY_PUSH(facts->name_hashes) = name_hashes(names_text(&facts->names, number));
  return number;
}

static uint32_t fact_number(struct facts *facts, struct fact key) {
  struct index_probe probe = index_probe(&facts->index, hash_bytes(&key, sizeof key));
  for (uint32_t id; (id = index_next(&facts->index, &probe)) != INDEX_NONE;)
    if (memcmp(&facts->list.items[id], &key, sizeof key) == 0)
      return id;
  index_insert(&facts->index, &probe, (uint32_t)facts->list.count);
  struct name_hashes hashes = facts->name_hashes.items[key.name];
  struct name name = facts->names.list.items[key.name];
  uint64_t content[] = {key.value, key.nblocks, key.kind,
                        hashes.unit ? hash_bytes(name.text, name.length) : hashes.stem};
  *ARRAY_PUSH(facts->list) = key;
  *ARRAY_PUSH(facts->hashes) = hash_bytes(content, sizeof content);
  return (uint32_t)facts->list.count - 1;
}

/* True if the file did not have the fact yet. */
static bool note(struct fact_finder *finder, uint32_t fact) {
  ARRAY_EXTEND(finder->has, (size_t)fact + 1);
  bool is_new = !finder->has.items[fact];
  finder->has.items[fact] = 1;
  finder->count += is_new;
  return is_new;
}

static void note_details(struct fact_finder *finder, struct facts *facts,
                         const struct block_set *set, const struct flat_function *function,
                         uint32_t name) {
  for (const struct item *item = function->items; item < function->items + function->item_count;
       item++) {
    uint64_t detail = 0;
    if (item_is_block(item) && item->target)
      detail = signature_detail(item_block(item), item->target);
    else if (item_is_key(set, item, ITEM_FUNCTION, KEY_INLINE_TREE))
      detail = signature_detail(DETAIL_INLINE_TREE,
                                (uint32_t)hash_bytes(item->value, strlen(item->value)));
    if (detail)
      note(finder, fact_number(facts, (struct fact){detail, name, FACT_DETAIL}));
  }
}

static void note_functions(struct fact_finder *finder, struct facts *facts,
                           const struct block_set *set, bool samples) {
  uint64_t total = 0;
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *function = &set->functions.items[i];
    if (facts->only_hashed_names && !name_may_have_hash(function->name.text))
      continue;
    uint32_t name = name_number(facts, function->name.text, function->name.length);
    if (flat_function_has_code(function))
      note(finder,
           fact_number(facts, (struct fact){function->hash, name, FACT_CODE, function->nblocks}));
    if (!facts->only_hashed_names)
      note_details(finder, facts, set, function, name);
    if (!facts->name_hashes.items[name].unit) /* Heat matters only to a change of name. */
      continue;
    total = total ? total : MAX(block_set_weight(set, samples), 1);
    if (weight_is_hot(flat_function_weight(function, samples), total))
      note(finder, fact_number(facts, (struct fact){0, name, FACT_HOT}));
  }
}

/* Takes in the symbols and slots that the sum has gained since the last file. */
static void catch_up(struct fact_finder *finder, const struct record_sum *sum) {
  for (uint32_t i = (uint32_t)finder->symbols.count; i < sum->symbols.list.count; i++)
    *ARRAY_PUSH(finder->symbols) =
        (struct symbol_use){.is_code = symbol_kind_of(&sum->symbols, i) == SYMBOL_CODE};
  for (size_t i = finder->slot_symbols.count; i < sum->slots.count; i++)
    *ARRAY_PUSH(finder->slot_symbols) = sum->slots.items[i].key.from;
  ARRAY_EXTEND(finder->slot_facts, sum->slots.count);
}

/* Runs are too short for a branch at their end to be predicted, so each record rewrites its run.
 * Weights only pick the functions to look at, and may wrap around. */
static void find_runs(struct fact_finder *finder, const struct record_sum *sum) {
  const struct pending_record *records = sum->pending.items;
  const uint32_t *symbols = finder->slot_symbols.items;
  ARRAY_RESERVE(finder->runs, sum->pending.count);
  struct run *first = finder->runs.items, *next = first;
  uint64_t weight = 0;
  uint32_t symbol = sum->pending.count ? symbols[records[0].slot] : 0;
  for (size_t i = 0, end = sum->pending.count; i < end; i++) {
    uint32_t own = symbols[records[i].slot];
    next += own != symbol;
    symbol = own;
    next->last = &records[i];
    next->weight_so_far = weight += records[i].count;
  }
  finder->runs.count = sum->pending.count ? (size_t)(next - first) + 1 : 0;
}

static void weigh_functions(struct fact_finder *finder, const struct record_sum *sum) {
  const struct run *runs = finder->runs.items;
  finder->used_symbols.count = 0;
  for (size_t r = 0; r < finder->runs.count; r++) {
    uint32_t number = finder->slot_symbols.items[runs[r].last->slot];
    uint64_t weight = runs[r].weight_so_far - (r ? runs[r - 1].weight_so_far : 0);
    struct symbol_use *symbol = &finder->symbols.items[number];
    if (!symbol->is_code || weight == 0)
      continue;
    if (symbol->weight == 0)
      *ARRAY_PUSH(finder->used_symbols) = number;
    symbol->weight = count_add(symbol->weight, weight);
    symbol->records +=
        (uint32_t)(runs[r].last - (r ? runs[r - 1].last + 1 : sum->pending.items)) + 1;
  }
  struct weight_histogram histogram = {0};
  finder->total = 0;
  for (size_t i = 0; i < finder->used_symbols.count; i++) {
    uint64_t weight = finder->symbols.items[finder->used_symbols.items[i]].weight;
    histogram_add(&histogram, weight);
    finder->total = count_add(finder->total, weight);
  }
  finder->least_weight = histogram_least_weight(&histogram);
}

/* Leaves the slots whose fact it does not know in `new_slots`. */
static void note_known_offsets(struct fact_finder *finder, const struct record_sum *sum) {
  const uint32_t *slot_facts = finder->slot_facts.items;
  uint8_t *has = finder->has.items;
  uint64_t least = UINT64_MAX; /* Less one, so that 0 wraps and is passed over. */
  for (size_t r = 0; r < finder->runs.count; r++) {
    const struct pending_record *record =
        r ? finder->runs.items[r - 1].last + 1 : sum->pending.items;
    const struct pending_record *last = finder->runs.items[r].last;
    struct symbol_use *symbol = &finder->symbols.items[finder->slot_symbols.items[last->slot]];
    if (symbol->weight < finder->least_weight)
      continue;
    /* Nearly every file has a count of 1 early on. */
    for (const struct pending_record *at = record; least > 0 && at <= last; at++)
      least = MIN(least, at->count - 1);
    if (symbol->records < FEW_NEAR_MISSES)
      continue;
    uint32_t offsets = 0;
    for (; record <= last; record++) {
      uint32_t fact = slot_facts[record->slot];
      if (__builtin_expect(fact == 0, 0)) {
        *ARRAY_PUSH(finder->new_slots) = record->slot;
        continue;
      }
      offsets += 1U - has[fact - 1];
      has[fact - 1] = 1;
    }
    symbol->offsets += offsets;
    finder->count += offsets;
  }
  finder->least_count = least + 1;
}

void fact_finder_start(struct fact_finder *finder, const struct file_view *view) {
  if (finder->count > 0)
    memset(finder->has.items, 0, finder->has.count);
  finder->count = 0;
  if (!view->records)
    return;
  catch_up(finder, view->records);
  find_runs(finder, view->records);
  weigh_functions(finder, view->records);
  if (!view->header->samples)
    note_known_offsets(finder, view->records);
}

static struct symbol_use *named_symbol(struct fact_finder *finder, struct facts *facts,
                                       const struct record_sum *sum, uint32_t number) {
  struct symbol_use *symbol = &finder->symbols.items[number];
  if (!symbol->name) {
    struct name spelled = sum->symbols.list.items[number];
    symbol->name =
        1 + name_number(facts, spelled.text + SYMBOL_SPELLING_AT, spelled.length - SYMBOL_OVERHEAD);
    symbol->has_hash = facts->name_hashes.items[symbol->name - 1].unit;
  }
  return symbol;
}

static void note_mark(struct fact_finder *finder, struct facts *facts, struct symbol_use *symbol,
                      enum fact_kind kind) {
  if (!symbol->marks[kind])
    symbol->marks[kind] = fact_number(facts, (struct fact){0, symbol->name - 1, kind}) + 1;
  note(finder, symbol->marks[kind] - 1);
}

static void note_records(struct fact_finder *finder, struct facts *facts,
                         const struct record_sum *sum) {
  for (size_t i = 0; i < finder->new_slots.count; i++) {
    const struct record_key *key = &sum->slots.items[finder->new_slots.items[i]].key;
    struct symbol_use *symbol = named_symbol(finder, facts, sum, key->from);
    uint32_t fact =
        fact_number(facts, (struct fact){key->from_offset, symbol->name - 1, FACT_OFFSET});
    finder->slot_facts.items[finder->new_slots.items[i]] = fact + 1;
    symbol->offsets += note(finder, fact);
  }
  finder->new_slots.count = 0;
  for (size_t i = 0; i < finder->used_symbols.count; i++) {
    struct symbol_use *symbol = &finder->symbols.items[finder->used_symbols.items[i]];
    if (symbol->weight >= finder->least_weight) {
      if (named_symbol(finder, facts, sum, finder->used_symbols.items[i])->has_hash)
        note_mark(finder, facts, symbol, FACT_CODE);
      if ((symbol->has_hash || symbol->offsets > 0) && weight_is_hot(symbol->weight, finder->total))
        note_mark(finder, facts, symbol, FACT_HOT);
      if (weight_is_dense(symbol->weight, symbol->offsets, finder->least_count))
        note_mark(finder, facts, symbol, FACT_DENSE);
    }
    symbol->weight = symbol->records = symbol->offsets = 0;
  }
}

void fact_finder_finish(struct fact_finder *finder, const struct file_view *view,
                        struct facts *facts) {
  if (view->records)
    note_records(finder, facts, view->records);
  else if (view->blocks)
    note_functions(finder, facts, view->blocks, view->header->samples);
}

void fact_finder_free(struct fact_finder *finder) {
  free(finder->has.items);
  free(finder->symbols.items);
  free(finder->slot_symbols.items);
  free(finder->slot_facts.items);
  free(finder->runs.items);
  free(finder->used_symbols.items);
  free(finder->new_slots.items);
  *finder = (struct fact_finder){0};
}

static struct function_signature bare_signature(const struct facts *facts, uint32_t name) {
  return (struct function_signature){names_text(&facts->names, name),
                                     facts->name_hashes.items[name]};
}

static int compare_names(const void *left, const void *right, void *facts) {
  struct function_signature a = bare_signature(facts, *(const uint32_t *)left);
  struct function_signature b = bare_signature(facts, *(const uint32_t *)right);
  return signature_order(&a, &b);
}

static int compare_facts_of_one_name(const void *left, const void *right, void *list) {
  const struct fact *a = &((const struct fact *)list)[*(const uint32_t *)left];
  const struct fact *b = &((const struct fact *)list)[*(const uint32_t *)right];
  if (a->kind != b->kind)
    return COMPARE(a->kind, b->kind);
  return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->nblocks, b->nblocks);
}

/* Leaves out the names that cannot be evidence: most of YAML's have one fact and no hash. */
void facts_close(struct facts *facts) {
  size_t names = facts->names.list.count, kept = 0;
  uint32_t *ends = allocate(names + 1, sizeof *ends), *wanted = allocate(names, sizeof *wanted);
  uint32_t *by_name = allocate(facts->list.count, sizeof *by_name);
  for (size_t i = 0; i < facts->list.count; i++)
    ends[facts->list.items[i].name + 1]++;
  for (size_t name = 0; name < names; name++)
    ends[name + 1] += ends[name];
  for (uint32_t i = 0; i < facts->list.count; i++)
    by_name[ends[facts->list.items[i].name]++] = i;
  for (uint32_t name = 0, start = 0; name < names; start = ends[name++])
    if (ends[name] - start > 1 || facts->name_hashes.items[name].unit)
      wanted[kept++] = name;
  qsort_r(wanted, kept, sizeof *wanted, compare_names, facts);
  for (size_t i = 0; i < kept; i++) {
    uint32_t start = wanted[i] ? ends[wanted[i] - 1] : 0, end = ends[wanted[i]];
    qsort_r(by_name + start, end - start, sizeof *by_name, compare_facts_of_one_name,
            facts->list.items);
    while (start < end)
      *ARRAY_PUSH(facts->order) = by_name[start++];
  }
  facts->places = allocate(facts->list.count, sizeof *facts->places);
  for (uint32_t i = 0; i < facts->order.count; i++)
    facts->places[facts->order.items[i]] = i + 1;
  free(ends);
  free(wanted);
  free(by_name);
}

struct signature facts_signature(const struct facts *facts, const uint64_t *bits, size_t words,
                                 size_t count) {
  struct signature signature = {.offsets = allocate(count, sizeof(uint64_t))};
  struct function_signature *function = NULL;
  uint64_t *next_offset = signature.offsets;
  size_t place_words = facts->order.count / 64 + 1;
  uint64_t *places = allocate(place_words, sizeof *places);
  for (size_t fact = 0; (fact = next_set_bit(bits, words, fact)) < 64 * words; fact++)
    places[facts->places[fact] / 64] |= (uint64_t)1 << facts->places[fact] % 64;
  for (size_t place = 1; (place = next_set_bit(places, place_words, place)) < 64 * place_words;
       place++) {
    const struct fact *key = &facts->list.items[facts->order.items[place - 1]];
    const char *name = names_text(&facts->names, key->name);
    if (!function || function->name != name) {
      *(function = ARRAY_PUSH(signature.functions)) = bare_signature(facts, key->name);
      function->offsets = function->details = next_offset;
    }
    function->is_hot |= key->kind == FACT_HOT;
    function->is_dense |= key->kind == FACT_DENSE;
    if (key->kind == FACT_CODE) {
      function->hash = key->value;
      function->nblocks = key->nblocks;
    } else if (key->kind >= FACT_OFFSET) {
      *next_offset++ = key->value;
      ++*(key->kind == FACT_OFFSET ? &function->offset_count : &function->detail_count);
    }
  }
  free(places);
  return signature;
}

void facts_free(struct facts *facts) {
  free(facts->list.items);
  free(facts->hashes.items);
  index_free(&facts->index);
  names_free(&facts->names);
  free(facts->name_hashes.items);
  free(facts->order.items);
  free(facts->places);
}
