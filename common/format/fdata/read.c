/* Reads fdata. Hosts of one fleet list mostly the same records in the same order, so each record
 * remembers its follower, and a line that spells the follower is neither parsed nor hashed. Any
 * other line goes to the grammar in line.c. */
#include "format/fdata/fdata.h"

#include "base/scan.h"
#include "format/fdata/line.h"

#include <ctype.h>

/* How many absent records a forecast may pass over. After PATIENCE misses in a row, lines are
 * parsed in batches; after twice as many the file counts as shuffled, and looking ahead stops too.
 */
enum { LOOKAHEAD = 32, PATIENCE = 4 };
/* With more changes of function in a batch, a file is sparse, or its lines are shuffled. */
enum { SPARSE = RECORD_BATCH / 4, SHUFFLED = RECORD_BATCH / 4 * 3 };
enum { SHORTEST_LINE = sizeof "1 f 0 0", LONGEST_SKIMMED = 4096 };

/* Parallel to the sum's slots: all that it takes to recognise a line. */
struct __attribute__((packed, aligned(4))) forecast {
  /* For each location: where in the line it ends, and above that its last six bytes, which hold the
   * offset. 0 until the record is seen, or if its spelling does not fit. */
  uint64_t tails[2];
  uint32_t symbols[2];
  uint32_t next;
};

struct reader {
  struct record_sum sum;
  struct fdata_parser parser;
  ARRAY(struct forecast) forecasts;
  bool forecasts_samples;
  uint32_t first, previous; /* Slots: the start of the chain, and the last line's record. */
  unsigned misses;
  size_t parsed;        /* Records that the grammar has seen, in all files. */
  uint32_t last_source; /* The symbol of the last of them. */
  bool may_learn_late;  /* No slot has a forecast yet, and every one may have. */
  unsigned changes;     /* How often the function changed in the last full batch of lines. */
  size_t gap;           /* Bytes since the last record. */
};

static inline size_t end_of(const struct forecast *forecast, int which) {
  return (uint16_t)forecast->tails[which];
}

/* True if `text` starts with the forecast key. */
static inline bool match_key(const struct forecast *forecast, const struct name *symbols,
                             bool samples, const char *text, const char *limit) {
  /* Offsets first: they tell neighbours apart, which mostly share their names. */
  if (end_of(forecast, 1) >= (size_t)(limit - text) ||
      ((scan_word(text + end_of(forecast, 0) - 8) ^ forecast->tails[0]) |
       (scan_word(text + end_of(forecast, 1) - 8) ^ forecast->tails[1])) > UINT16_MAX)
    return false;
  const struct name *from = &symbols[forecast->symbols[0]], *to = &symbols[forecast->symbols[1]];
  return scan_equal(text, from->text, from->length) &&
         (samples || scan_equal(text + end_of(forecast, 0), to->text, to->length));
}

/* Reads the usual short counts, and returns the start of the next line; otherwise NULL. */
static inline const char *match_counts(const char *text, bool samples,
                                       struct pending_record *record) {
  uint32_t others = ~scan_digit_bits(scan_load(text));
  unsigned first = (unsigned)__builtin_ctz(others);
  unsigned start = samples ? 0 : first + 1;
  unsigned end = samples ? first : (unsigned)__builtin_ctz(others & (others - 1));
  if (first - 1 >= 8 || end - 1 >= 16 || end == start || text[end] != '\n' ||
      (!samples && text[first] != ' '))
    return NULL;
  record->mispredictions = samples ? 0 : scan_short_decimal(text, first);
  record->count = scan_decimal(text + start, end - start);
  /* More mispredictions than branches is for the grammar to note, with its line. */
  return record->mispredictions <= record->count ? text + end + 1 : NULL;
}

static uint32_t *link_from_previous(struct reader *reader) {
  return reader->previous == INDEX_NONE ? &reader->first
                                        : &reader->forecasts.items[reader->previous].next;
}

/* Takes lines for as long as they come as forecast. */
static inline __attribute__((always_inline)) void
take_forecast_lines(struct reader *reader, struct input *in, bool samples) {
  const struct forecast *forecasts = reader->forecasts.items;
  const struct name *symbols = reader->sum.symbols.list.items;
  const char *text = in->cursor, *limit = in->limit;
  struct pending_record *first =
      record_sum_reserve(&reader->sum, (size_t)(limit - text) / SHORTEST_LINE + 1);
  struct pending_record *record = first;
  int tries = reader->misses < 2 * PATIENCE ? LOOKAHEAD : 1;
  for (uint32_t slot = *link_from_previous(reader); slot != INDEX_NONE;
       slot = forecasts[slot].next) {
    if (__builtin_expect(!match_key(&forecasts[slot], symbols, samples, text, limit), 0)) {
      if (--tries > 0)
        continue;
      break;
    }
    const char *at = match_counts(text + end_of(&forecasts[slot], 1), samples, record);
    if (!at)
      break;
    record++->slot = slot;
    text = at;
    tries = LOOKAHEAD;
  }
  size_t lines = (size_t)(record - first);
  reader->misses = lines ? 0 : reader->misses + 1;
  if (lines)
    reader->previous = record[-1].slot;
  reader->sum.pending.count += lines;
  in->cursor = text;
  in->line += lines;
}

/* Each a function of its own, so that its loop has the registers to itself. */
static __attribute__((noinline)) void take_forecast_branches(struct reader *reader,
                                                             struct input *in) {
  take_forecast_lines(reader, in, false);
}

static __attribute__((noinline)) void take_forecast_samples(struct reader *reader,
                                                            struct input *in) {
  take_forecast_lines(reader, in, true);
}

/* Fills in one location, which starts at `start` in the line. False if it does not fit. */
static bool spell_location(struct forecast *forecast, int which, size_t start, struct name symbol,
                           uint64_t offset) {
  unsigned digits = (unsigned)(67 - __builtin_clzll(offset | 1)) / 4;
  size_t end = start + symbol.length + digits + 1;
  if (digits > 5 || end < 8 || end > UINT16_MAX)
    return false;
  uint64_t last_of_symbol = scan_word(symbol.text + symbol.length - 4) << 32;
  uint64_t tail = last_of_symbol >> 8 * (digits + 1) | (uint64_t)' ' << 56 |
                  text_hex_characters(text_hex_digits((uint32_t)offset), false) >>
                      8 * (8 - digits) << 8 * (7 - digits);
  forecast->tails[which] = (tail & ~(uint64_t)UINT16_MAX) | end;
  return true;
}

static bool spell(const struct reader *reader, const struct record_key *key,
                  struct forecast *forecast) {
  const struct name *symbols = reader->sum.symbols.list.items;
  *forecast = (struct forecast){.symbols = {key->from, key->to}};
  /* A sample's one location stands for both. */
  bool samples = reader->forecasts_samples;
  return spell_location(forecast, 0, 0, symbols[key->from], key->from_offset) &&
         spell_location(forecast, 1, samples ? 0 : end_of(forecast, 0), symbols[key->to],
                        samples ? key->from_offset : key->to_offset);
}

/* Makes `slot` the follower of the last record. A new one goes between the two that it parts. */
static void learn(struct reader *reader, uint32_t slot, const struct record_key *key) {
  struct forecast *forecast = &reader->forecasts.items[slot];
  uint32_t *link = link_from_previous(reader);
  if (forecast->tails[1] == 0) {
    if (!spell(reader, key, forecast))
      return;
    forecast->next = *link;
  }
  *link = reader->previous = slot;
}

/* A sample and a branch can share a slot, though not a spelling. */
static void forget_other_kind(struct reader *reader, bool samples) {
  if (reader->forecasts_samples == samples)
    return;
  reader->forecasts_samples = samples;
  reader->forecasts.count = 0;
  reader->first = reader->previous = INDEX_NONE;
}

/* Parses lines until one holds a record, or the block ends and `line` has none. */
static bool parse_next(struct reader *reader, struct input *in, struct fdata_line *line,
                       struct error *err) {
  struct fdata_parser *parser = &reader->parser;
  while (in->cursor < in->limit) {
    line->number = ++in->line;
    const char *start = in->cursor, *next = fdata_parse_line(parser, start, line, err);
    in->cursor = next ? next : (const char *)rawmemchr(start, '\n') + 1;
    if (next && line->kind >= FDATA_CODE) {
      reader->gap = 0;
      return true;
    }
    if ((reader->gap += (size_t)(in->cursor - start)) > INPUT_LONGEST_GAP)
      return input_refuse_gap(in, err);
    if (next)
      continue;
    struct error reason = *err;
    if (!lint_log_fault(parser->log, line->number, err, "%s", reason.message))
      return false;
  }
  line->kind = FDATA_NOTHING;
  return true;
}

/* The symbol that `text` probably starts with. It may run past the line; then it is no symbol. */
static struct name skim_symbol(const char *text, const char *limit) {
  const char *space = limit - text > 2
                          ? memchr(text + 2, ' ', MIN((size_t)(limit - text - 2), LONGEST_SKIMMED))
                          : NULL;
  return (struct name){text, space ? (size_t)(space + 1 - text) : 0};
}

/* Where each line is of another function, the time goes into waiting for its symbols. So this looks
 * up those of the next `count` lines at once. A target that looks like its source gets no guess. */
static void guess_symbols(const struct reader *reader, const struct input *in,
                          struct record_key *keys, size_t count) {
  _Static_assert(2 * RECORD_BATCH <= NAMES_BATCH, "two symbols for each line");
  struct name texts[NAMES_BATCH];
  uint32_t guesses[NAMES_BATCH], *places[NAMES_BATCH];
  size_t found = 0;
  for (const char *text = in->cursor; count-- > 0 && text < in->limit; keys++) {
    struct name from = skim_symbol(text, in->limit);
    places[found] = &keys->from;
    texts[found++] = from;
    text += from.length;
    text += scan_run(scan_hex_bits(scan_load(text))) + 1;
    /* Names of one length that end alike are most likely one name. */
    if (in->limit - text > (ptrdiff_t)from.length && from.length >= 8 &&
        scan_word(text + from.length - 8) == scan_word(from.text + from.length - 8)) {
      text += from.length;
    } else if (text < in->limit && !reader->parser.header->samples) {
      places[found] = &keys->to;
      texts[found] = skim_symbol(text, in->limit);
      text += texts[found++].length;
    }
    if (text < in->limit)
      text = (const char *)rawmemchr(text, '\n') + 1;
  }
  names_guess(&reader->sum.symbols, texts, found, guesses);
  for (size_t i = 0; i < found; i++)
    *places[i] = guesses[i];
}

/* Forecasts pay only where records repeat, so none is made until they do, or for shuffled
 * lines until they have done so often. Slots are numbered in the
 * order of the lines, which lets the first ones be learnt late. */
static void learn_lines(struct reader *reader, const struct pending_record *records,
                        const struct record_key *keys, size_t count) {
  const struct record_sum *sum = &reader->sum;
  /* Only the grammar may see a memory record or a quirk, and a sample is spelt unlike a branch. */
  if (reader->parser.needs_grammar ||
      (reader->parsed > 0 && reader->forecasts_samples != reader->parser.header->samples))
    reader->may_learn_late = false;
  reader->parsed += count;
  forget_other_kind(reader, reader->parser.header->samples);
  if (reader->parsed <= (reader->changes > SHUFFLED ? 4 * sum->slots.count
                                                    : sum->slots.count + sum->slots.count / 64) ||
      reader->parser.needs_grammar)
    return;
  bool is_late = reader->may_learn_late;
  ARRAY_EXTEND(reader->forecasts, sum->slots.count);
  for (uint32_t slot = 0; is_late && slot < sum->slots.count; slot++)
    learn(reader, slot, &sum->slots.items[slot].key);
  if (is_late)
    reader->previous = INDEX_NONE;
  reader->may_learn_late = false;
  for (size_t i = 0; i < count; i++)
    __builtin_prefetch(&reader->forecasts.items[records[i].slot].next);
  for (size_t i = 0; i < count; i++)
    learn(reader, records[i].slot, &keys[i]);
}

/* Takes up to `wanted` records by the grammar. */
static bool take_parsed_lines(struct reader *reader, struct input *in, size_t wanted,
                              struct error *err) {
  struct record_sum *sum = &reader->sum;
  struct pending_record *records = record_sum_reserve(sum, wanted);
  struct record_key keys[RECORD_BATCH];
  for (size_t i = 0; i < wanted; i++)
    keys[i].from = keys[i].to = INDEX_NONE;
  if (reader->changes > SPARSE && wanted > 1)
    guess_symbols(reader, in, keys, wanted);
  uint32_t source = reader->previous == INDEX_NONE
                        ? reader->last_source
                        : reader->forecasts.items[reader->previous].symbols[0];
  unsigned count = 0, changes = 0;
  struct fdata_line lines[RECORD_BATCH];
  for (; count < wanted; count++) {
    struct fdata_line *line = &lines[count];
    line->key.from = keys[count].from == INDEX_NONE ? source : keys[count].from;
    line->key.to = keys[count].to;
    if (!parse_next(reader, in, line, err))
      return false;
    if (line->kind == FDATA_NOTHING)
      break;
    changes += line->key.from != source;
    source = line->key.from;
  }
  for (size_t i = 0; i < count; i++) {
    keys[i] = lines[i].key;
    records[i] = (struct pending_record){0, lines[i].count, lines[i].mispredictions};
  }
  reader->last_source = source;
  if (count == RECORD_BATCH)
    reader->changes = changes;
  if (reader->changes > SPARSE)
    record_sum_prefetch(sum, keys, count);
  for (size_t i = 0; i < count; i++)
    records[i].slot = record_sum_slot(sum, &keys[i]);
  sum->pending.count += count;
  learn_lines(reader, records, keys, count);
  return true;
}

static bool read_file(void *self, struct input *in, struct header *header, struct lint_log *log,
                      struct error *err) {
  struct reader *reader = self;
  struct fdata_parser *parser = &reader->parser;
  *parser = (struct fdata_parser){&reader->sum, parser->scratch, log, header};
  *header = (struct header){FORMAT_FDATA, .source = in->name, .events_source = in->name};
  record_sum_discard(&reader->sum);
  reader->previous = INDEX_NONE;
  reader->misses = 0;
  reader->gap = 0;
  while (in->cursor < in->limit || !in->ended) {
    if (in->cursor == in->limit) {
      if (!input_fill(in, err))
        return false;
      continue;
    }
    /* The grammar sees the first record, and each that follows a line without one. */
    if (parser->has_records && !parser->needs_grammar && reader->gap == 0)
      (header->samples ? take_forecast_samples : take_forecast_branches)(reader, in);
    if (!take_parsed_lines(reader, in, reader->misses < PATIENCE ? 1 : RECORD_BATCH, err))
      return false;
  }
  if (!parser->has_records)
    header->format = FORMAT_EMPTY;
  return true;
}

static void *create(void *first, const struct reader_options *options) {
  (void)first;
  struct reader *reader = allocate(1, sizeof *reader);
  reader->first = reader->last_source = INDEX_NONE;
  reader->may_learn_late = true;
  reader->sum.threads = options->threads;
  return reader;
}

static void free_forecasts(struct reader *reader) {
  free(reader->forecasts.items);
  memset(&reader->forecasts, 0, sizeof reader->forecasts);
  reader->first = INDEX_NONE;
}

static void destroy(void *self) {
  struct reader *reader = self;
  free_forecasts(reader);
  record_sum_free(&reader->sum);
  text_free(&reader->parser.scratch);
  free(reader);
}

static void view(void *reader, struct file_view *file) {
  file->records = &((struct reader *)reader)->sum;
}

static bool commit(void *reader, struct weight weight, struct error *err) {
  (void)err;
  record_sum_commit(&((struct reader *)reader)->sum, weight);
  return true;
}

/* The headers: all lines before the first record. */
static bool preamble(struct line *text) {
  for (const char *at = text->text; at < text->text + text->length;
       at = (const char *)rawmemchr(at, '\n') + 1) {
    if (isdigit((unsigned char)at[strspn(at, " \t")])) {
      text->length = (size_t)(at - text->text);
      return true;
    }
  }
  return false;
}

static bool gather(struct file_part *parts, unsigned count, uint64_t preamble_lines,
                   struct header *header) {
  (void)preamble_lines;
  ((struct reader *)parts[0].reader)->may_learn_late = false;
  for (unsigned i = 0; i < count; i++) {
    struct error ignored;
    if (!header_agrees(header, &parts[i].header, &ignored))
      return false;
    header_add(header, &parts[i].header);
  }
  for (unsigned i = 1; i < count; i++)
    record_sum_join(&((struct reader *)parts[0].reader)->sum,
                    &((struct reader *)parts[i].reader)->sum);
  return true;
}

static void join(void *first, void *other) {
  free_forecasts(first);
  free_forecasts(other);
  record_sum_discard(&((struct reader *)other)->sum);
  record_sum_join(&((struct reader *)first)->sum, &((struct reader *)other)->sum);
}

static void finish(void *first, struct profile *profile, bool *saturated, string_list *warnings) {
  (void)warnings;
  free_forecasts(first);
  record_sum_finish(&((struct reader *)first)->sum, profile, saturated);
}

const struct reader_type fdata_reader = {create, destroy,  read_file, view, commit,
                                         "\n",   preamble, gather,    join, finish};
