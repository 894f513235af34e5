/* Finds two files of different builds in a fleet, without comparing every pair.
 *
 * Each file is reduced to a set of facts, such as "f branches at offset 0x1c" or "f has this hash",
 * with one bit for each. For every fact, the census notes the richest file that has it. A file that
 * is the richest for almost nothing adds no evidence and is forgotten. A file of another build has
 * facts of its own, so it or a richer one of that build stays. At the end, the files that stayed
 * are compared, function by function, with the richest ones that ran that function. */
#include "builds/census.h"

#include <pthread.h>

enum {
  LEAST_HELD = 3, /* Fewer new offsets show no change of code. */
  RIVALS = 4,     /* Files that each function is compared with. */
};

enum fact_kind { FACT_CODE, FACT_HOT, FACT_DENSE, FACT_OFFSET };

struct fact_key {
  uint64_t value; /* The offset, or the function's hash. */
  uint32_t name, nblocks;
  uint64_t kind;
};

struct fact {
  struct fact_key key;
  uint64_t hash; /* Of its content, which does not depend on the numbering of names. */
  struct census_file *holder;
};

/* What one loader's symbols and slots stand for. All facts are stored plus one; 0 is not yet known.
 */
struct symbol_use {
  uint64_t weight, offsets; /* In the current file. */
  uint32_t name, marks[FACT_OFFSET];
  bool is_code, has_hash;
};

struct slot_use {
  uint32_t symbol, fact;
};

/* Consecutive records of one function. */
struct run {
  uint32_t symbol, end;
};

struct scratch {
  ARRAY(struct symbol_use) symbols;
  ARRAY(struct slot_use) slots;
  ARRAY(struct run) runs;
  ARRAY(uint32_t) used_symbols, new_slots;
  ARRAY(uint64_t) bits; /* The current file's facts. */
};

struct census {
  bool keeps_all;
  struct scratch *scratch; /* For each loader. */
  unsigned loaders;

  pthread_mutex_t lock;
  struct names names, build_ids;
  ARRAY(struct name_hashes) name_hashes;
  ARRAY(struct fact) facts;
  ARRAY(uint32_t) holder_facts; /* For each fact, `richness.facts` of its holder. */
  struct index index;
  struct census_file *files;

  ARRAY(uint32_t) order; /* The facts that signatures are made of, as signatures order them. */
};

struct census *census_new(unsigned loaders, bool keeps_all) {
  struct census *census = allocate(1, sizeof *census);
  *census = (struct census){keeps_all, allocate(loaders, sizeof(struct scratch)), loaders,
                            PTHREAD_MUTEX_INITIALIZER};
  return census;
}

static uint32_t name_number(struct census *census, const char *name, size_t length) {
  uint32_t number = names_intern(&census->names, name, length);
  if (number == census->name_hashes.count)
    *ARRAY_PUSH(census->name_hashes) = name_hashes(names_text(&census->names, number));
  return number;
}

static uint32_t fact_number(struct census *census, struct fact_key key) {
  struct index_probe probe = index_probe(&census->index, hash_bytes(&key, sizeof key));
  for (uint32_t id; (id = index_next(&census->index, &probe)) != INDEX_NONE;)
    if (memcmp(&census->facts.items[id].key, &key, sizeof key) == 0)
      return id;
  index_insert(&census->index, &probe, (uint32_t)census->facts.count);
  struct name_hashes hashes = census->name_hashes.items[key.name];
  struct name name = census->names.list.items[key.name];
  uint64_t content[] = {key.value, key.nblocks, key.kind,
                        hashes.unit ? hash_bytes(name.text, name.length) : hashes.stem};
  *ARRAY_PUSH(census->facts) = (struct fact){key, hash_bytes(content, sizeof content)};
  *ARRAY_PUSH(census->holder_facts) = 0;
  return (uint32_t)census->facts.count - 1;
}

/* True if the file did not have the fact yet. */
static inline bool set_bit(uint64_t *bits, uint32_t fact) {
  uint64_t old = bits[fact / 64];
  bits[fact / 64] = old | (uint64_t)1 << fact % 64;
  return !(old >> fact % 64 & 1);
}

static bool note_number(struct scratch *scratch, uint32_t fact) {
  ARRAY_EXTEND(scratch->bits, (size_t)fact / 64 + 1);
  return set_bit(scratch->bits.items, fact);
}

static void note(struct census *census, struct scratch *scratch, struct fact_key key) {
  note_number(scratch, fact_number(census, key));
}

static void note_functions(struct census *census, struct scratch *scratch,
                           const struct block_set *set, const struct header *header) {
  uint64_t total = 0;
  for (size_t i = 0; i < set->functions.count; i++) {
    const struct flat_function *function = &set->functions.items[i];
    uint32_t name = name_number(census, function->name.text, function->name.length);
    if (flat_function_has_code(function))
      note(census, scratch, (struct fact_key){function->hash, name, function->nblocks, FACT_CODE});
    if (!census->name_hashes.items[name].unit) /* Heat matters only to a change of name. */
      continue;
    total = total ? total : MAX(block_set_weight(set, header->samples), 1);
    if (weight_is_hot(flat_function_weight(function, header->samples), total))
      note(census, scratch, (struct fact_key){0, name, 0, FACT_HOT});
  }
}

/* Of the current fdata file. */
struct weights {
  uint64_t total, least_signed, least_count;
};

static struct weights weigh_records(struct scratch *scratch, const struct record_sum *sum) {
  for (size_t i = scratch->symbols.count; i < sum->symbols.list.count; i++)
    *ARRAY_PUSH(scratch->symbols) =
        (struct symbol_use){.is_code = symbol_kind_of(&sum->symbols, (uint32_t)i) == SYMBOL_CODE};
  for (size_t i = scratch->slots.count; i < sum->slots.count; i++)
    *ARRAY_PUSH(scratch->slots) = (struct slot_use){sum->slots.items[i].key.from};
  const struct pending_record *records = sum->pending.items;
  const struct slot_use *slots = scratch->slots.items;
  uint64_t least = UINT64_MAX;
  scratch->runs.count = scratch->used_symbols.count = 0;
  for (size_t i = 0, count = sum->pending.count; i < count;) {
    uint32_t number = slots[records[i].slot].symbol;
    uint64_t weight = 0, run_least = least;
    for (; i < count && slots[records[i].slot].symbol == number; i++) {
      weight = count_add(weight, records[i].count);
      run_least = MIN(run_least, records[i].count - 1); /* 0 wraps, and so is passed over. */
    }
    *ARRAY_PUSH(scratch->runs) = (struct run){number, (uint32_t)i};
    struct symbol_use *symbol = &scratch->symbols.items[number];
    if (!symbol->is_code || weight == 0)
      continue;
    if (symbol->weight == 0)
      *ARRAY_PUSH(scratch->used_symbols) = number;
    symbol->weight = count_add(symbol->weight, weight);
    least = run_least;
  }
  struct weight_histogram histogram = {0};
  uint64_t total = 0;
  for (size_t i = 0; i < scratch->used_symbols.count; i++) {
    uint64_t weight = scratch->symbols.items[scratch->used_symbols.items[i]].weight;
    histogram_add(&histogram, weight);
    total = count_add(total, weight);
  }
  return (struct weights){total, histogram_least_weight(&histogram), least + 1};
}

/* Needs no lock, and so leaves the slots that it does not know in `new_slots`. */
static void note_known_offsets(struct scratch *scratch, const struct record_sum *sum,
                               uint64_t least_weight) {
  const struct pending_record *records = sum->pending.items;
  const struct slot_use *slots = scratch->slots.items;
  uint64_t *bits = scratch->bits.items;
  for (size_t r = 0, start = 0; r < scratch->runs.count; start = scratch->runs.items[r++].end) {
    struct run run = scratch->runs.items[r];
    struct symbol_use *symbol = &scratch->symbols.items[run.symbol];
    if (symbol->weight < least_weight)
      continue;
    uint64_t offsets = 0;
    for (size_t i = start; i < run.end; i++) {
      uint32_t fact = slots[records[i].slot].fact;
      if (__builtin_expect(fact != 0, 1))
        offsets += set_bit(bits, fact - 1);
      else
        *ARRAY_PUSH(scratch->new_slots) = records[i].slot;
    }
    symbol->offsets += offsets;
  }
}

static uint32_t symbol_name(struct census *census, struct symbol_use *symbol, struct name spelled) {
  if (!symbol->name) {
    symbol->name =
        name_number(census, spelled.text + SYMBOL_SPELLING_AT, spelled.length - SYMBOL_OVERHEAD) +
        1;
    symbol->has_hash = census->name_hashes.items[symbol->name - 1].unit;
  }
  return symbol->name - 1;
}

static void note_mark(struct census *census, struct scratch *scratch, struct symbol_use *symbol,
                      enum fact_kind kind) {
  if (!symbol->marks[kind])
    symbol->marks[kind] = fact_number(census, (struct fact_key){0, symbol->name - 1, 0, kind}) + 1;
  note_number(scratch, symbol->marks[kind] - 1);
}

static void note_records(struct census *census, struct scratch *scratch,
                         const struct record_sum *sum, struct weights weights) {
  for (size_t i = 0; i < scratch->new_slots.count; i++) {
    const struct record_key *key = &sum->slots.items[scratch->new_slots.items[i]].key;
    struct symbol_use *symbol = &scratch->symbols.items[key->from];
    uint32_t name = symbol_name(census, symbol, sum->symbols.list.items[key->from]);
    uint32_t fact = fact_number(census, (struct fact_key){key->from_offset, name, 0, FACT_OFFSET});
    scratch->slots.items[scratch->new_slots.items[i]].fact = fact + 1;
    symbol->offsets += note_number(scratch, fact);
  }
  scratch->new_slots.count = 0;
  for (size_t i = 0; i < scratch->used_symbols.count; i++) {
    uint32_t number = scratch->used_symbols.items[i];
    struct symbol_use *symbol = &scratch->symbols.items[number];
    if (symbol->weight >= weights.least_signed) {
      symbol_name(census, symbol, sum->symbols.list.items[number]);
      if (symbol->has_hash)
        note_mark(census, scratch, symbol, FACT_CODE);
      if (weight_is_hot(symbol->weight, weights.total))
        note_mark(census, scratch, symbol, FACT_HOT);
      if (weight_is_dense(symbol->weight, symbol->offsets, weights.least_count))
        note_mark(census, scratch, symbol, FACT_DENSE);
    }
    symbol->weight = symbol->offsets = 0;
  }
}

#define EACH_FACT(fact, bits, words)                                                               \
  for (size_t word_ = 0, fact; word_ < (words); word_++)                                           \
    for (uint64_t rest_ = (bits)[word_];                                                           \
         rest_ && ((fact) = 64 * word_ + (size_t)__builtin_ctzll(rest_), true);                    \
         rest_ &= rest_ - 1)

int census_file_order(const void *left, const void *right) {
  struct richness a = (*(struct census_file *const *)left)->richness;
  struct richness b = (*(struct census_file *const *)right)->richness;
  return a.facts != b.facts ? COMPARE(b.facts, a.facts) : COMPARE(b.hash, a.hash);
}

static void forget_if_unneeded(const struct census *census, struct census_file *file) {
  if (census->keeps_all || file->held >= LEAST_HELD)
    return;
  free(file->bits);
  file->bits = NULL;
}

static void take_facts(struct census *census, struct census_file *file) {
  static const unsigned worth[] = {[FACT_CODE] = LEAST_HELD, [FACT_OFFSET] = 1};
  EACH_FACT(number, file->bits, file->words) {
    struct fact *fact = &census->facts.items[number];
    if (census->holder_facts.items[number] > file->richness.facts ||
        (fact->holder && census_file_order(&fact->holder, &file) < 0))
      continue;
    if (fact->holder) {
      fact->holder->held -= worth[fact->key.kind];
      forget_if_unneeded(census, fact->holder);
    }
    fact->holder = file;
    census->holder_facts.items[number] = (uint32_t)file->richness.facts;
    file->held += worth[fact->key.kind];
  }
  forget_if_unneeded(census, file);
}

static struct census_file *enrol(struct census *census, const struct scratch *scratch,
                                 const char *name, const char *build_id, size_t position) {
  const uint64_t *bits = scratch->bits.items;
  size_t words = scratch->bits.count;
  struct richness richness = {0};
  uint32_t poorest_holder = UINT32_MAX;
  EACH_FACT(fact, bits, words) {
    richness.facts++;
    poorest_holder = MIN(poorest_holder, census->holder_facts.items[fact]);
  }
  if (poorest_holder > richness.facts && !census->keeps_all)
    return NULL;
  EACH_FACT(fact, bits, words) {
    richness.hash += census->facts.items[fact].hash;
  }
  if (build_id) {
    uint32_t number = names_intern_string(&census->build_ids, build_id);
    build_id = names_text(&census->build_ids, number);
    richness.hash += hash_bytes(build_id, strlen(build_id));
  }
  struct census_file *file;
  HASH_FIND(hh, census->files, &richness, sizeof richness, file);
  if (!file) {
    file = allocate(1, sizeof *file);
    *file = (struct census_file){richness, name, build_id, position, allocate(words, sizeof *bits),
                                 words};
    for (size_t i = 0; i < words; i++)
      file->bits[i] = bits[i];
    HASH_ADD(hh, census->files, richness, sizeof richness, file);
    if (poorest_holder <= richness.facts)
      take_facts(census, file);
  } else if (position < file->position) {
    file->name = name;
    file->position = position;
  }
  return file;
}

struct census_file *census_add(struct census *census, unsigned number, const struct file_view *view,
                               const char *name, size_t position) {
  struct scratch *scratch = &census->scratch[number];
  const struct header *header = view->header;
  const struct record_sum *records = view->records;
  for (size_t i = 0; i < scratch->bits.count; i++)
    scratch->bits.items[i] = 0;
  struct weights weights = records ? weigh_records(scratch, records) : (struct weights){0};
  if (records && !header->samples)
    note_known_offsets(scratch, records, weights.least_signed);

  pthread_mutex_lock(&census->lock);
  if (records)
    note_records(census, scratch, records, weights);
  else if (view->blocks)
    note_functions(census, scratch, view->blocks, header);
  struct census_file *file =
      enrol(census, scratch, name, build_id_is_known(header->build_id) ? header->build_id : NULL,
            position);
  pthread_mutex_unlock(&census->lock);
  return file;
}

static struct function_signature bare_signature(const struct census *census, uint32_t name) {
  return (struct function_signature){names_text(&census->names, name),
                                     census->name_hashes.items[name]};
}

static int compare_names(const void *left, const void *right, void *census) {
  struct function_signature a = bare_signature(census, *(const uint32_t *)left);
  struct function_signature b = bare_signature(census, *(const uint32_t *)right);
  return signature_order(&a, &b);
}

static int compare_facts_of_one_name(const void *left, const void *right, void *facts) {
  const struct fact_key *a = &((const struct fact *)facts)[*(const uint32_t *)left].key;
  const struct fact_key *b = &((const struct fact *)facts)[*(const uint32_t *)right].key;
  if (a->kind != b->kind)
    return COMPARE(a->kind, b->kind);
  return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->nblocks, b->nblocks);
}

/* Leaves out the names that cannot be evidence: most of YAML's have one fact and no hash. */
static void order_facts(struct census *census) {
  size_t names = census->names.list.count, kept = 0;
  uint32_t *ends = allocate(names + 1, sizeof *ends), *wanted = allocate(names, sizeof *wanted);
  uint32_t *by_name = allocate(census->facts.count, sizeof *by_name);
  for (size_t i = 0; i < census->facts.count; i++)
    ends[census->facts.items[i].key.name + 1]++;
  for (size_t name = 0; name < names; name++)
    ends[name + 1] += ends[name];
  for (uint32_t i = 0; i < census->facts.count; i++)
    by_name[ends[census->facts.items[i].key.name]++] = i;
  for (uint32_t name = 0, start = 0; name < names; start = ends[name++])
    if (ends[name] - start > 1 || census->name_hashes.items[name].unit)
      wanted[kept++] = name;
  qsort_r(wanted, kept, sizeof *wanted, compare_names, census);
  for (size_t i = 0; i < kept; i++) {
    uint32_t start = wanted[i] ? ends[wanted[i] - 1] : 0, end = ends[wanted[i]];
    qsort_r(by_name + start, end - start, sizeof *by_name, compare_facts_of_one_name,
            census->facts.items);
    while (start < end)
      *ARRAY_PUSH(census->order) = by_name[start++];
  }
  free(ends);
  free(wanted);
  free(by_name);
}

struct signature census_signature(const struct census *census, const struct census_file *file) {
  struct signature signature = {file->build_id,
                                .offsets = allocate(file->richness.facts, sizeof(uint64_t))};
  struct function_signature *function = NULL;
  uint64_t *next_offset = signature.offsets;
  for (size_t i = 0; i < census->order.count; i++) {
    uint32_t number = census->order.items[i];
    if (number / 64 >= file->words || !(file->bits[number / 64] >> number % 64 & 1))
      continue;
    const struct fact_key *key = &census->facts.items[number].key;
    const char *name = names_text(&census->names, key->name);
    if (!function || function->name != name) {
      *(function = ARRAY_PUSH(signature.functions)) = bare_signature(census, key->name);
      function->offsets = next_offset;
    }
    function->is_hot |= key->kind == FACT_HOT;
    function->is_dense |= key->kind == FACT_DENSE;
    if (key->kind == FACT_CODE) {
      function->hash = key->value;
      function->nblocks = key->nblocks;
    } else if (key->kind == FACT_OFFSET) {
      *next_offset++ = key->value;
      function->offset_count++;
    }
  }
  return signature;
}

/* The richest files that ran a function of one stem. */
struct rivals {
  uint64_t stem;
  size_t count;
  struct rival {
    size_t file;
    const struct function_signature *function;
  } list[RIVALS];
  UT_hash_handle hh;
};

struct candidate {
  struct signature signature;
  size_t compared_with; /* The last file, plus one. */
  bool is_rival;
};

/* Returns an earlier file of another build than file number `file`, or `file`. */
static size_t challenge(struct rivals **stems, struct candidate *candidates, size_t file) {
  const struct signature *signature = &candidates[file].signature;
  for (size_t f = 0; f < signature->functions.count; f++) {
    const struct function_signature *function = &signature->functions.items[f];
    struct rivals *rivals;
    HASH_FIND(hh, *stems, &function->name_hashes.stem, sizeof(uint64_t), rivals);
    if (!rivals) {
      rivals = allocate(1, sizeof *rivals);
      rivals->stem = function->name_hashes.stem;
      HASH_ADD(hh, *stems, stem, sizeof rivals->stem, rivals);
    }
    for (const struct rival *rival = rivals->list; rival < rivals->list + rivals->count; rival++) {
      struct candidate *other = &candidates[rival->file];
      if (rival->file == file || other->compared_with == file + 1 ||
          !signature_is_suspect(function, rival->function))
        continue;
      other->compared_with = file + 1;
      if (signatures_differ(signature, &other->signature, NULL))
        return rival->file;
    }
    if (rivals->count < RIVALS) {
      rivals->list[rivals->count++] = (struct rival){file, function};
      candidates[file].is_rival = true;
    }
  }
  return file;
}

bool census_find_conflict(struct census *census, struct census_file *pair[2]) {
  order_facts(census);
  ARRAY(struct census_file *) files = {0};
  for (struct census_file *file = census->files; file; file = file->hh.next)
    if (file->held >= LEAST_HELD)
      *ARRAY_PUSH(files) = file;
  sort(files.items, files.count, sizeof(struct census_file *), census_file_order);
  struct candidate *candidates = allocate(files.count, sizeof *candidates);
  struct rivals *stems = NULL;
  bool found = false;
  for (size_t i = 0; i < files.count && !found; i++) {
    candidates[i].signature = census_signature(census, files.items[i]);
    size_t other = challenge(&stems, candidates, i);
    found = other != i;
    pair[0] = files.items[other];
    pair[1] = files.items[i];
    if (!candidates[i].is_rival) {
      signature_free(&candidates[i].signature);
      candidates[i] = (struct candidate){0};
    }
  }
  for (size_t i = 0; i < files.count; i++)
    signature_free(&candidates[i].signature);
  MAP_FREE(stems);
  free(candidates);
  free(files.items);
  return found;
}

void census_free(struct census *census) {
  if (!census)
    return;
  for (struct scratch *scratch = census->scratch; scratch < census->scratch + census->loaders;
       scratch++) {
    free(scratch->symbols.items);
    free(scratch->slots.items);
    free(scratch->runs.items);
    free(scratch->used_symbols.items);
    free(scratch->new_slots.items);
    free(scratch->bits.items);
  }
  for (struct census_file *file = census->files; file; file = file->hh.next)
    free(file->bits);
  MAP_FREE(census->files);
  names_free(&census->names);
  names_free(&census->build_ids);
  index_free(&census->index);
  free(census->name_hashes.items);
  free(census->facts.items);
  free(census->holder_facts.items);
  free(census->order.items);
  free(census->scratch);
  free(census);
}
