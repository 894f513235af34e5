#include "diff/unified_labels.h"

#include "diff/unified_align.h"
#include "match/keys.h"
#include "model/listing.h"

struct label {
  uint32_t number, added; /* .L<number>+<added> */
};

typedef ARRAY(struct label) label_list;

/* Blocks are aligned by each of these in turn, within the gaps that the one before has left. */
enum likeness { BY_INSTRUCTIONS, BY_MNEMONICS, BY_FIRST_MNEMONIC, BY_POSITION, LIKENESSES };

struct block_keys {
  uint64_t by[LIKENESSES];
};

typedef ARRAY(struct block_keys) block_list;

struct pairing {
  block_list old, new;
  uint32_t *old_numbers; /* For each new block, or NO_PARTNER. */
  bool *taken;           /* For each old block. */
};

static void add_to_keys(struct block_keys *keys, struct line instruction) {
  const char *tab = memchr(instruction.text, '\t', instruction.length);
  const char *note = memmem(instruction.text, instruction.length, " # ", 3);
  const char *end = note ? note : instruction.text + instruction.length;
  uint64_t mnemonic = hash_bytes(instruction.text, (size_t)((tab ? tab : end) - instruction.text));
  bool branches =
      tab && line_starts_with((struct line){tab, (size_t)(end - tab)}, "\t" LISTING_LABEL);
  uint64_t whole =
      branches ? mnemonic : hash_bytes(instruction.text, (size_t)(end - instruction.text));
  keys->by[BY_INSTRUCTIONS] = keys->by[BY_INSTRUCTIONS] * 31 + whole;
  keys->by[BY_MNEMONICS] = keys->by[BY_MNEMONICS] * 31 + mnemonic;
  if (keys->by[BY_FIRST_MNEMONIC] == 0)
    keys->by[BY_FIRST_MNEMONIC] = mnemonic;
}

static block_list blocks_of(const struct text *listing) {
  line_list lines = lines_of(listing);
  block_list blocks = {0};
  for (size_t i = 0; i < lines.count; i++) {
    struct line line = lines.items[i];
    if (line_starts_with(line, LISTING_LABEL))
      *ARRAY_PUSH(blocks) = (struct block_keys){{0}};
    else if (blocks.count > 0 && line_starts_with(line, "    ") && line.text[4] != ' ')
      add_to_keys(&blocks.items[blocks.count - 1], line);
  }
  free(lines.items);
  return blocks;
}

static line_list keys_as_lines(const block_list *blocks, uint32_t start, uint32_t end,
                               enum likeness by) {
  line_list lines = {0};
  for (uint32_t b = start; b < end; b++)
    *ARRAY_PUSH(lines) = (struct line){(const char *)&blocks->items[b].by[by], sizeof(uint64_t)};
  return lines;
}

static void pair_if_open(void *context, uint32_t old_block, uint32_t new_block) {
  struct pairing *p = context;
  if (p->taken[old_block] || p->old_numbers[new_block] != NO_PARTNER)
    return;
  p->taken[old_block] = true;
  p->old_numbers[new_block] = old_block;
}

/* Wherever they lie, since a pass may have reordered them. */
static void pair_unique_blocks(struct pairing *p) {
  keyed_list keys = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    const block_list *blocks = side == OLD ? &p->old : &p->new;
    for (uint32_t b = 0; b < blocks->count; b++)
      *ARRAY_PUSH(keys) = (struct keyed){blocks->items[b].by[BY_INSTRUCTIONS], b, side};
  }
  keys_pair_unique(&keys, pair_if_open, p);
  free(keys.items);
}

static void pair_blocks(struct pairing *p, struct gap gap, enum likeness by) {
  if (by == LIKENESSES || gap.old == gap.old_end || gap.new == gap.new_end)
    return;
  line_list old = keys_as_lines(&p->old, gap.old, gap.old_end, by);
  line_list new = keys_as_lines(&p->new, gap.new, gap.new_end, by);
  uint32_t *partners = lines_align(&old, &new);
  struct gap rest = gap;
  for (uint32_t i = 0; i < old.count; i++) {
    if (partners[i] == NO_PARTNER)
      continue;
    uint32_t old_block = gap.old + i, new_block = gap.new + partners[i];
    pair_if_open(p, old_block, new_block);
    pair_blocks(p, (struct gap){rest.old, old_block, rest.new, new_block}, by + 1);
    rest.old = old_block + 1;
    rest.new = new_block + 1;
  }
  pair_blocks(p, rest, by + 1);
  free(partners);
  free(old.items);
  free(new.items);
}

static label_list choose_labels(const struct text *old, const struct text *new) {
  struct pairing p = {blocks_of(old), blocks_of(new)};
  p.old_numbers = allocate(p.new.count, sizeof *p.old_numbers);
  p.taken = allocate(p.old.count, sizeof *p.taken);
  for (size_t b = 0; b < p.new.count; b++)
    p.old_numbers[b] = NO_PARTNER;
  if (p.old.count > 0 && p.new.count > 0) {
    pair_if_open(&p, 0, 0);
    pair_unique_blocks(&p);
    pair_blocks(&p, (struct gap){1, (uint32_t)p.old.count, 1, (uint32_t)p.new.count},
                BY_INSTRUCTIONS);
  }
  label_list labels = {0};
  struct label last = {0};
  for (size_t b = 0; b < p.new.count; b++) {
    last = p.old_numbers[b] != NO_PARTNER ? (struct label){p.old_numbers[b], 0}
                                          : (struct label){last.number, last.added + 1};
    *ARRAY_PUSH(labels) = last;
  }
  free(p.old.items);
  free(p.new.items);
  free(p.old_numbers);
  free(p.taken);
  return labels;
}

void relabel_like(struct text *new, const struct text *old) {
  const size_t prefix = strlen(LISTING_LABEL);
  label_list labels = choose_labels(old, new);
  struct text out = {0};
  const char *rest = text_string(new);
  for (const char *at = rest; (at = strstr(at, LISTING_LABEL)); at += prefix) {
    char *after;
    unsigned long number = strtoul(at + prefix, &after, 10);
    if (at[prefix] < '0' || at[prefix] > '9' || number >= labels.count)
      continue;
    text_add(&out, rest, (size_t)(at + prefix - rest));
    rest = after;
    text_add_decimal(&out, labels.items[number].number);
    if (labels.items[number].added > 0)
      text_add_format(&out, "+%u", labels.items[number].added);
  }
  text_add_string(&out, rest);
  text_free(new);
  *new = out;
  free(labels.items);
}
