/* Reads fdata. Hosts of one fleet list mostly the same records in the same order, so each record
 * remembers its follower, and a line that spells the follower is neither parsed nor hashed. Any
 * other line goes to the grammar in fdata_line.c. */
#include "format/fdata.h"

#include "base/scan.h"
#include "format/fdata_line.h"

/* How many absent records a forecast may pass over, and after how many misses in a row the file
 * counts as shuffled, so that looking ahead is not worth its cache misses. */
enum { LOOKAHEAD = 6, PATIENCE = 8 };

/* Parallel to the sum's slots. */
struct forecast {
  uint64_t offsets[2]; /* Each as it is written, with the space after it. */
  uint8_t lengths[2];  /* 0 until the record has been seen, or if it is too long for this. */
  uint32_t next;
};

struct reader {
  struct record_sum sum;
  struct fdata_parser parser;
  ARRAY(struct forecast) forecasts;
  bool forecasts_samples;
  uint32_t first, previous; /* Slots: the start of the chain, and the last line's record. */
  unsigned misses;
};

static inline bool spells_offset(const char *text, const struct forecast *forecast, int which) {
  return (scan_word(text) ^ forecast->offsets[which]) << (64 - 8 * forecast->lengths[which]) == 0;
}

/* Where the counts start, if `text` starts with the key of `slot`; otherwise NULL. */
static inline const char *match_key(const struct reader *reader, uint32_t slot, bool samples,
                                    const char *text, const char *limit) {
  const struct forecast *forecast = &reader->forecasts.items[slot];
  const struct record_key *key = &reader->sum.slots.items[slot].key;
  const struct name *from = &reader->sum.symbols.list.items[key->from];
  const struct name *to = &reader->sum.symbols.list.items[key->to];
  size_t to_at = from->length + forecast->lengths[0];
  size_t last_at = samples ? from->length : to_at + to->length;
  /* Offsets first: they tell neighbours apart, which mostly share their names. */
  if (last_at >= (size_t)(limit - text) || !spells_offset(text + from->length, forecast, 0))
    return NULL;
  if (samples)
    return scan_equal(text, from->text, from->length) ? text + to_at : NULL;
  if (!spells_offset(text + last_at, forecast, 1) || !scan_equal(text, from->text, from->length) ||
      !scan_equal(text + to_at, to->text, to->length))
    return NULL;
  return text + last_at + forecast->lengths[1];
}

static inline const char *match_count(const char *text, char ending, uint64_t *count) {
  unsigned length = scan_run(scan_digit_bits(scan_load(text)));
  if (length == 0 || text[length] != ending)
    return NULL;
  *count = scan_decimal(text, length);
  return text + length + 1;
}

static uint32_t *link_from_previous(struct reader *reader) {
  return reader->previous == INDEX_NONE ? &reader->first
                                        : &reader->forecasts.items[reader->previous].next;
}

/* Takes lines for as long as they come as forecast. */
static inline __attribute__((always_inline)) void
take_forecast_lines(struct reader *reader, struct input *in, bool samples) {
  const char *text = in->cursor, *limit = in->limit;
  uint32_t slot = *link_from_previous(reader), previous = reader->previous;
  uint64_t lines = 0;
  for (int tries = reader->misses < PATIENCE ? LOOKAHEAD : 1; tries > 0 && slot != INDEX_NONE;
       slot = reader->forecasts.items[slot].next) {
    const char *at = match_key(reader, slot, samples, text, limit);
    if (!at) {
      tries--;
      continue;
    }
    uint64_t count, mispredictions = 0;
    if ((!samples && !(at = match_count(at, ' ', &mispredictions))) ||
        !(at = match_count(at, '\n', &count)))
      break;
    record_sum_add(&reader->sum, slot, count, mispredictions);
    text = at;
    previous = slot;
    lines++;
    tries = LOOKAHEAD;
  }
  reader->misses = lines ? 0 : reader->misses + 1;
  reader->previous = previous;
  in->cursor = text;
  in->line += lines;
}

static uint8_t spell_offset(uint64_t offset, uint64_t *word) {
  if (offset >> 28)
    return 0;
  uint8_t length = 1;
  *word = ' ';
  do {
    *word = *word << 8 | (unsigned char)"0123456789abcdef"[offset & 15];
    length++;
  } while (offset >>= 4);
  return length;
}

/* Makes `slot` the follower of the last record. A new one goes between the two that it parts. */
static void learn(struct reader *reader, uint32_t slot, const struct record_key *key) {
  ARRAY_EXTEND(reader->forecasts, reader->sum.slots.count);
  struct forecast *forecast = &reader->forecasts.items[slot];
  uint32_t *link = link_from_previous(reader);
  if (forecast->lengths[0] == 0) {
    if (!(forecast->lengths[1] = spell_offset(key->to_offset, &forecast->offsets[1])) ||
        !(forecast->lengths[0] = spell_offset(key->from_offset, &forecast->offsets[0])))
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

static bool take_any_line(struct reader *reader, struct input *in, size_t *gap, struct error *err) {
  struct fdata_parser *parser = &reader->parser;
  struct fdata_line line = {.number = in->line + 1, .key.from = INDEX_NONE};
  if (reader->previous != INDEX_NONE)
    line.key.from = reader->sum.slots.items[reader->previous].key.from;
  const char *start = in->cursor, *next = fdata_parse_line(parser, start, &line, err);
  in->cursor = next ? next : (const char *)rawmemchr(start, '\n') + 1;
  in->line++;
  if (!next) {
    struct error reason = *err;
    return read_log_fault(parser->log, line.number, err, "%s", reason.message);
  }
  if (line.kind == FDATA_NOTHING || line.kind == FDATA_HEADER) {
    *gap += (size_t)(next - start);
    return *gap <= INPUT_LONGEST_GAP || input_refuse_gap(in, err);
  }
  *gap = 0;
  uint32_t slot = record_sum_slot(&reader->sum, &line.key);
  record_sum_add(&reader->sum, slot, line.count, line.mispredictions);
  forget_other_kind(reader, parser->header->samples);
  if (line.kind == FDATA_CODE)
    learn(reader, slot, &line.key);
  return true;
}

static bool read_file(void *self, struct input *in, struct header *header, struct read_log *log,
                      struct error *err) {
  struct reader *reader = self;
  struct fdata_parser *parser = &reader->parser;
  *parser = (struct fdata_parser){&reader->sum, parser->scratch, log, header};
  *header = (struct header){FORMAT_FDATA, .source = in->name, .events_source = in->name};
  record_sum_discard(&reader->sum);
  reader->previous = INDEX_NONE;
  reader->misses = 0;
  for (size_t gap = 0; in->cursor < in->limit || !in->ended;) {
    if (in->cursor == in->limit) {
      if (!input_fill(in, err))
        return false;
      continue;
    }
    /* The grammar sees the first record, and all that follow a memory record. */
    if (parser->has_records && !parser->has_memory_records && gap == 0) {
      if (header->samples)
        take_forecast_lines(reader, in, true);
      else
        take_forecast_lines(reader, in, false);
    }
    if (in->cursor < in->limit && !take_any_line(reader, in, &gap, err))
      return false;
  }
  if (!parser->has_records)
    header->format = FORMAT_EMPTY;
  return true;
}

static void *create(void *first, const struct reader_options *options) {
  (void)first, (void)options;
  struct reader *reader = allocate(1, sizeof *reader);
  reader->first = INDEX_NONE;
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

const struct record_sum *fdata_reader_records(const void *reader) {
  return &((const struct reader *)reader)->sum;
}

static uint64_t weigh(void *reader) {
  return record_sum_pending_weight(fdata_reader_records(reader));
}

static bool commit(void *reader, struct weight weight, struct error *err) {
  (void)err;
  record_sum_commit(&((struct reader *)reader)->sum, weight);
  return true;
}

static void join(void *first, void *other) {
  free_forecasts(first);
  free_forecasts(other);
  record_sum_join(&((struct reader *)first)->sum, &((struct reader *)other)->sum);
}

static void finish(void *first, struct profile *profile, bool *saturated, string_list *warnings) {
  (void)warnings;
  free_forecasts(first);
  record_sum_finish(&((struct reader *)first)->sum, profile, saturated);
}

const struct reader_type fdata_reader = {create, destroy, read_file, weigh, commit, join, finish};
