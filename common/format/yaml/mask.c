#include "format/yaml/mask.h"

#include "base/scan.h"

enum { STRIDE = 64 };

struct masker {
  const char *copied; /* Text before this has reached the shape. */
  char *out;
  struct hole *hole;
};

#define STARTS_WITH(text, literal) (memcmp(text, literal, sizeof(literal) - 1) == 0)

static inline void copy_up_to(struct masker *masker, const char *end) {
  size_t length = (size_t)(end - masker->copied);
  for (size_t at = 0; at == 0 || at < length; at += SCAN_PADDING)
    memcpy(masker->out + at, masker->copied + at, SCAN_PADDING);
  masker->out += length;
}

static inline bool ends_number(char byte) {
  return byte == '\n' || byte == ',' || byte == ' ';
}

/* Only spellings with one meaning: 010 is octal, and is left to the decoder. */
static inline bool read_decimal(const char *text, struct hole *hole) {
  unsigned length = scan_run(scan_digit_bits(scan_load(text)));
  if (length == 0 || !ends_number(text[length]) || (text[0] == '0' && length > 1))
    return false;
  *hole = (struct hole){scan_decimal(text, length), text, length};
  return true;
}

static inline bool read_hex(const char *text, struct hole *hole) {
  unsigned length = scan_run(scan_hex_bits(scan_load(text + 2)));
  if (length == 0 || !ends_number(text[2 + length]))
    return false;
  *hole = (struct hole){scan_hex(text + 2, length), text, length + 2};
  return true;
}

static inline void mask_number(struct masker *masker, const char *start, const char *text) {
  struct hole *hole = masker->hole;
  if (!(STARTS_WITH(text, "0x") ? read_hex(text, hole) : read_decimal(text, hole)))
    return;
  const char *end = text + hole->length;
  bool count = text - start >= 5 && STARTS_WITH(text - 5, "cnt:") && *end != '\n';
  copy_up_to(masker, text);
  *masker->out++ = count ? MASK_COUNT : MASK_NUMBER;
  if (count) {
    static const char misses[] = ", mis: ";
    if (STARTS_WITH(end, misses) && read_decimal(end + strlen(misses), ++hole))
      end = hole->text + hole->length;
    else
      *(hole = masker->hole + 1) = (struct hole){0};
  }
  masker->hole = hole + 1;
  masker->copied = end;
}

/* A name of harmless characters that fills its line, plain or in single quotes. */
static void mask_name(struct masker *masker, const char *text) {
  const char *name = text + strspn(text, " ");
  bool quoted = *name == '\'';
  if (name == text || !(quoted || *name == '_' || (unsigned)((*name | 0x20) - 'a') < 26))
    return;
  name += quoted;
  const char *end = name;
  for (unsigned run = 16; run == 16; end += run) {
    scan_vector bytes = scan_load(end);
    run = scan_run(SCAN_BITS(((bytes > '\'') & (bytes <= '~') & (bytes != ':')) | (bytes == '$')));
  }
  if (end == name || !(quoted ? STARTS_WITH(end, "'\n") : *end == '\n'))
    return;
  copy_up_to(masker, name);
  *masker->out++ = MASK_TEXT;
  *masker->hole++ = (struct hole){0, name, (size_t)(end - name)};
  masker->copied = end;
}

/* The bytes among the next STRIDE that follow a space and are a digit or a dash. */
static inline uint64_t candidates(const char *text, uint64_t *after_space) {
  uint64_t spaces = 0, starts = 0;
  for (int at = 0; at < STRIDE; at += 16) {
    scan_vector bytes = scan_load(text + at);
    spaces |= (uint64_t)SCAN_BITS(bytes == ' ') << at;
    starts |= (uint64_t)SCAN_BITS(((scan_vector)(bytes - '0') <= 9) | (bytes == '-')) << at;
  }
  starts &= spaces << 1 | *after_space;
  *after_space = spaces >> 63;
  return starts;
}

static inline enum cut cut_at(const char *start, const char *dash, const char **line) {
  if (dash - start > 6 && STARTS_WITH(dash - 7, "\n" BLOCK_START)) {
    *line = dash - 6;
    return CUT_BLOCK;
  }
  if (dash - start > 2 && STARTS_WITH(dash - 3, "\n" FUNCTION_START)) {
    *line = dash - 2;
    return CUT_FUNCTION;
  }
  return CUT_FILE;
}

void piece_mask(struct piece *piece, enum cut cut, const char *start, const char *limit) {
  size_t room = (size_t)(limit - start);
  piece->shape.length = 0;
  ARRAY_RESERVE(piece->holes, STRIDE);
  struct masker masker = {start, text_reserve(&piece->shape, room + 2 * SCAN_PADDING),
                          piece->holes.items};
  if (cut == CUT_FUNCTION)
    mask_name(&masker, start + strlen(FUNCTION_START));

  const char *end = limit;
  enum cut next = CUT_FILE;
  uint64_t after_space = 0;
  for (const char *text = masker.copied; text < end; text += STRIDE) {
    size_t holes = (size_t)(masker.hole - piece->holes.items);
    ARRAY_RESERVE(piece->holes, holes + STRIDE);
    masker.hole = piece->holes.items + holes;
    for (uint64_t bits = candidates(text, &after_space); bits; bits &= bits - 1) {
      const char *at = text + __builtin_ctzll(bits);
      if (at >= limit || (*at == '-' && (next = cut_at(start, at, &end)) != CUT_FILE))
        break;
      if (*at != '-' && at >= masker.copied)
        mask_number(&masker, start, at);
    }
  }
  copy_up_to(&masker, end);
  piece->end = end;
  piece->next = next;
  piece->shape.length = (size_t)(masker.out - piece->shape.bytes);
  piece->holes.count = (size_t)(masker.hole - piece->holes.items);
}

void piece_free(struct piece *piece) {
  text_free(&piece->shape);
  free(piece->holes.items);
}
