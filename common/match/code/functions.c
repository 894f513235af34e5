/* Names pair most functions. The rest were renamed, or share their name with others, as local
 * functions and the instances of a Rust generic do. These are compared as bags of features: their
 * instructions, the words of their names, and the places from which paired functions call them. */
#include "match/code/functions.h"

#include "base/threads.h"
#include "match/code/features.h"
#include "match/keys.h"
#include "match/names.h"

enum { ROUNDS = 3, NOMINEES = 8, MOST_VOTES = 24, LEAST_LIKENESS = 1200 };
enum { CODE_WEIGHT = 4, CALLER_WEIGHT = 8, WORD_WEIGHT = 2, NAME_WEIGHT = 16 };

bool same_control_flow(const struct cfg *old, const struct cfg *new) {
  if (old->instruction_count != new->instruction_count || old->block_count != new->block_count ||
      old->edge_count != new->edge_count || old->block_count == 0)
    return false;
  for (uint32_t i = 0; i < old->instruction_count; i++) {
    const struct instruction *a = &old->instructions[i], *b = &new->instructions[i];
    if (a->offset != b->offset || a->length != b->length || a->kind != b->kind ||
        a->is_indirect != b->is_indirect || a->is_tail_call != b->is_tail_call)
      return false;
    /* The bytes of a branch within the function hold its condition, and no address. */
    if (a->kind == INSTRUCTION_BRANCH && !a->is_tail_call &&
        memcmp(binary_code(old->binary, old->address + a->offset, a->length),
               binary_code(new->binary, new->address + b->offset, b->length), a->length) != 0)
      return false;
  }
  for (uint32_t e = 0; e < old->edge_count; e++)
    if (old->edges[e].from != new->edges[e].from || old->edges[e].to != new->edges[e].to)
      return false;
  return true;
}

static const struct elf_symbol *symbol_of(const struct binary_matching *matching, enum side side,
                                          uint32_t function) {
  return &matching->binaries[side]->functions.items[function];
}

static bool is_open(const struct binary_matching *matching, enum side side, uint32_t function) {
  return matching->partners[side][function] == NO_FUNCTION &&
         !symbol_of(matching, side, function)->is_fragment;
}

static void pair(void *context, uint32_t old, uint32_t new) {
  struct binary_matching *matching = context;
  if (!is_open(matching, OLD, old) || !is_open(matching, NEW, new))
    return;
  matching->partners[OLD][old] = new;
  matching->partners[NEW][new] = old;
  matching->keys[OLD][old] = matching->keys[NEW][new];
}

static bool is_numbered(const char *name) {
  return name[name_unnumbered_length(name)] != '\0';
}

/* A global name may be any alias on the other side. */
static void pair_globals(struct binary_matching *matching) {
  for (enum side side = OLD; side < SIDES; side++)
    for (uint32_t f = 0; f < matching->binaries[side]->functions.count; f++) {
      const char *name = symbol_of(matching, side, f)->name;
      uint32_t other = is_open(matching, side, f) && !is_numbered(name)
                           ? binary_find_function(matching->binaries[!side], name)
                           : NO_FUNCTION;
      if (other != NO_FUNCTION)
        pair(matching, side == OLD ? f : other, side == OLD ? other : f);
    }
}

static void pair_by_name(struct binary_matching *matching, uint64_t (*key)(const char *)) {
  keyed_list list = {0};
  for (enum side side = OLD; side < SIDES; side++)
    for (uint32_t f = 0; f < matching->binaries[side]->functions.count; f++)
      if (is_open(matching, side, f))
        *ARRAY_PUSH(list) = (struct keyed){key(symbol_of(matching, side, f)->name), f, side};
  keys_pair_unique(&list, pair, matching);
  free(list.items);
}

/* A function that has no partner by name. */
struct open_function {
  enum side side;
  uint32_t function;
  key_list code, callers;
  uint32_t best, runner_up, choice; /* Two likenesses, and the item that has the first. */
};

struct search {
  struct binary_matching *matching;
  const bool *wanted;
  ARRAY(struct open_function) open; /* The old ones first. */
  uint32_t *places[SIDES];          /* By function: 1 + its index in `open`, or 0. */
  bool *walked;                     /* By old function: its calls are noted. */
};

static void describe_open(void *context, size_t job, unsigned thread) {
  (void)thread;
  struct search *search = context;
  struct open_function *open = &search->open.items[job];
  if (binary_cfg(search->matching->binaries[open->side], open->function)->block_count > 0)
    describe_function(search->matching, open->side, open->function, NULL, &open->code);
}

static void decode_pair(void *context, size_t old, unsigned thread) {
  (void)thread;
  const struct search *search = context;
  uint32_t new = search->matching->partners[OLD][old];
  if (search->wanted[old] && new != NO_FUNCTION) {
    binary_cfg(search->matching->binaries[OLD], (uint32_t)old);
    binary_cfg(search->matching->binaries[NEW], new);
  }
}

/* A call is known by its caller, and by the call before it. */
static void note_calls(struct search *search, enum side side, uint32_t function, uint32_t caller) {
  const struct cfg *cfg = binary_cfg(search->matching->binaries[side], function);
  uint64_t previous = 0;
  for (uint32_t i = 0; i < cfg->instruction_count; i++) {
    uint32_t callee = direct_callee(cfg, &cfg->instructions[i]);
    if (callee == NO_FUNCTION)
      continue;
    uint32_t place = search->places[side][callee];
    if (place) {
      key_list *callers = &search->open.items[place - 1].callers;
      *ARRAY_PUSH(*callers) = keys_join(caller, 1);
      *ARRAY_PUSH(*callers) = keys_join(caller, previous);
    }
    previous = place ? previous + 2 : search->matching->keys[side][callee];
  }
}

static void fill_bag(const struct search *search, const struct open_function *open,
                     struct bags *bags) {
  /* Callers and names weigh in proportion to the code, so that they count in a large function. */
  uint32_t scale = 1 + (uint32_t)MIN(open->code.count, 4096) / 32;
  uint64_t whole = 0;
  for (size_t i = 0; i < open->code.count; i++) {
    bags_add(bags, open->side, open->code.items[i], CODE_WEIGHT);
    whole += open->code.items[i];
  }
  bags_add(bags, open->side, keys_join(whole, 0), CODE_WEIGHT * scale);
  for (size_t i = 0; i < open->callers.count; i++)
    bags_add(bags, open->side, open->callers.items[i], CALLER_WEIGHT * scale);
  const char *name = symbol_of(search->matching, open->side, open->function)->name;
  word_list words = {0};
  name_add_words(&words, name);
  for (size_t i = 0; i < words.count; i++)
    bags_add(bags, open->side, words.items[i], WORD_WEIGHT * scale);
  free(words.items);
  bags_add(bags, open->side, keys_join(name_common_key(name), 1), NAME_WEIGHT * scale);
  bags_add(bags, open->side, keys_join(hash_bytes(name, strlen(name)), 2), CODE_WEIGHT * scale);
  bags_close(bags, open->side);
}

static void consider(struct open_function *open, uint32_t other, uint32_t likeness) {
  open->runner_up = MAX(open->runner_up, MIN(open->best, likeness));
  if (likeness > open->best) {
    open->best = likeness;
    open->choice = other;
  }
}

/* Pairs the open functions that are each other's best. False if there were none. */
static bool pair_alike(struct search *search) {
  struct binary_matching *matching = search->matching;
  for (uint32_t old = 0; old < matching->binaries[OLD]->functions.count; old++) {
    uint32_t new = matching->partners[OLD][old];
    if (new == NO_FUNCTION || !search->wanted[old] || search->walked[old])
      continue;
    search->walked[old] = true;
    note_calls(search, OLD, old, new);
    note_calls(search, NEW, new, new);
  }
  struct bags bags = {0};
  ARRAY(uint32_t) items[SIDES] = {0};
  for (uint32_t i = 0; i < search->open.count; i++) {
    struct open_function *open = &search->open.items[i];
    open->best = open->runner_up = 0;
    if (is_open(matching, open->side, open->function) && open->code.count > 0) {
      *ARRAY_PUSH(items[open->side]) = i;
      fill_bag(search, open, &bags);
    }
  }
  bags_weigh(&bags);
  for (uint32_t n = 0; n < items[NEW].count; n++) {
    uint32_t nominees[NOMINEES];
    bags_choose(&bags, n);
    for (size_t i = bags_nominate(&bags, nominees, NOMINEES, MOST_VOTES); i-- > 0;) {
      uint32_t old = items[OLD].items[nominees[i]], new = items[NEW].items[n];
      uint32_t likeness = bags_likeness(&bags, nominees[i]);
      consider(&search->open.items[old], new, likeness);
      consider(&search->open.items[new], old, likeness);
    }
  }
  bool paired = false;
  for (size_t o = 0; o < items[OLD].count; o++) {
    const struct open_function *old = &search->open.items[items[OLD].items[o]];
    const struct open_function *new = &search->open.items[old->choice];
    if (old->best >= LEAST_LIKENESS && new->choice == items[OLD].items[o]) {
      pair(matching, old->function, new->function);
      paired = true;
    }
  }
  bags_free(&bags);
  free(items[OLD].items);
  free(items[NEW].items);
  return paired;
}

static void pair_by_code(struct binary_matching *matching, const bool *wanted, unsigned threads) {
  size_t old_count = matching->binaries[OLD]->functions.count;
  struct search search = {matching, wanted, .walked = allocate(old_count, sizeof(bool))};
  for (enum side side = OLD; side < SIDES; side++) {
    size_t count = matching->binaries[side]->functions.count;
    search.places[side] = allocate(count, sizeof(uint32_t));
    for (uint32_t f = 0; f < count; f++)
      if (is_open(matching, side, f) && (side == NEW || wanted[f])) {
        *ARRAY_PUSH(search.open) = (struct open_function){side, f};
        search.places[side][f] = (uint32_t)search.open.count;
      }
  }
  if (search.open.count > 0) {
    threads_run(threads_for(threads, old_count), old_count, decode_pair, &search);
    threads_run(threads_for(threads, search.open.count), search.open.count, describe_open, &search);
    for (int round = 0; round < ROUNDS && pair_alike(&search); round++)
      continue;
  }
  for (size_t i = 0; i < search.open.count; i++) {
    if (search.open.items[i].side == NEW)
      matching->new_code[search.open.items[i].function] = search.open.items[i].code;
    else
      free(search.open.items[i].code.items);
    free(search.open.items[i].callers.items);
  }
  free(search.open.items);
  free(search.places[OLD]);
  free(search.places[NEW]);
  free(search.walked);
}

struct namesake {
  uint64_t key;
  uint32_t size, function;
};

static int compare_namesakes(const void *left, const void *right) {
  const struct namesake *a = left, *b = right;
  if (a->key != b->key)
    return COMPARE(a->key, b->key);
  return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(a->function, b->function);
}

/* A clone has its original's name but for a suffix, and about its size. */
static void find_originals(struct binary_matching *matching) {
  ARRAY(struct namesake) olds = {0};
  for (uint32_t f = 0; f < matching->binaries[OLD]->functions.count; f++)
    if (matching->wanted[f] && matching->partners[OLD][f] != NO_FUNCTION)
      *ARRAY_PUSH(olds) =
          (struct namesake){matching->keys[OLD][f], symbol_of(matching, OLD, f)->code_size, f};
  sort(olds.items, olds.count, sizeof *olds.items, compare_namesakes);
  for (uint32_t f = 0; f < matching->binaries[NEW]->functions.count; f++) {
    struct namesake clone = {matching->keys[NEW][f], symbol_of(matching, NEW, f)->code_size};
    size_t above = 0;
    for (size_t end = is_open(matching, NEW, f) ? olds.count : 0; above < end;) {
      size_t middle = above + (end - above) / 2;
      if (compare_namesakes(&olds.items[middle], &clone) < 0)
        above = middle + 1;
      else
        end = middle;
    }
    matching->originals[f] = NO_FUNCTION;
    for (size_t i = above ? above - 1 : 0;
         is_open(matching, NEW, f) && i < MIN(above + 1, olds.count); i++)
      if (olds.items[i].key == clone.key && olds.items[i].size / 2 < clone.size &&
          clone.size / 2 < olds.items[i].size)
        matching->originals[f] = olds.items[i].function;
  }
  free(olds.items);
}

struct binary_matching match_binaries(const struct binary *old, const struct binary *new,
                                      const bool *wanted, unsigned threads) {
  struct binary_matching matching = {{old, new}, .wanted = wanted};
  matching.new_code = allocate(new->functions.count, sizeof *matching.new_code);
  matching.lines[OLD] = source_lines_open(old);
  matching.lines[NEW] = matching.lines[OLD] ? source_lines_open(new) : NULL;
  for (enum side side = OLD; side < SIDES; side++) {
    size_t count = matching.binaries[side]->functions.count;
    matching.partners[side] = allocate(count, sizeof(uint32_t));
    matching.keys[side] = allocate(count, sizeof(uint64_t));
    for (uint32_t f = 0; f < count; f++) {
      matching.partners[side][f] = NO_FUNCTION;
      matching.keys[side][f] = name_common_key(symbol_of(&matching, side, f)->name);
    }
  }
  pair_globals(&matching);
  pair_by_name(&matching, name_unnumbered_key);
  pair_by_name(&matching, name_common_key);
  if (memchr(wanted, true, old->functions.count))
    pair_by_code(&matching, wanted, threads);
  matching.originals = allocate(new->functions.count, sizeof *matching.originals);
  find_originals(&matching);
  return matching;
}

void binary_matching_free(struct binary_matching *matching) {
  for (size_t f = 0; f < matching->binaries[NEW]->functions.count; f++)
    free(matching->new_code[f].items);
  free(matching->new_code);
  free(matching->originals);
  for (enum side side = OLD; side < SIDES; side++) {
    source_lines_close(matching->lines[side]);
    free(matching->partners[side]);
    free(matching->keys[side]);
  }
  *matching = (struct binary_matching){0};
}
