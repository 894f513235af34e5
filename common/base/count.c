#include "base/count.h"

#include "base/memory.h"

#include <string.h>

fine_count count_exact(uint64_t whole, fine_count fine) {
  if (whole || !(fine & FINE_STUCK))
    return fine_add(whole * FINE_ONE, fine);
  fine &= FINE_MAX;
  return fine - fine % FINE_ONE + 1;
}

uint64_t count_round(uint64_t whole, fine_count fine, bool *saturated) {
  fine_count total = whole;
  if (fine) {
    fine = count_exact(whole, fine);
    total = fine / FINE_ONE;
    fine_count twice_rest = (fine - total * FINE_ONE) * 2;
    total += twice_rest > FINE_ONE || (twice_rest == FINE_ONE && total % 2 == 1);
  }
  if (total <= COUNT_MAX)
    return (uint64_t)total;
  *saturated = true;
  return COUNT_MAX;
}

static struct weight weight_from_fine(fine_count fine) {
  bool whole = fine % FINE_ONE == 0 && fine / FINE_ONE <= UINT64_MAX;
  return (struct weight){whole ? (uint64_t)(fine / FINE_ONE) : 0, fine};
}

bool weight_parse(const char *text, struct weight *weight, struct error *err) {
  static const char digits[] = "0123456789";
  const char *start = text + (*text == '+');
  size_t before = strspn(start, digits);
  const char *fraction = start + before + (start[before] == '.');
  size_t after = strspn(fraction, digits);
  const char *rest = fraction + after;
  long exponent = 0;
  if ((*rest == 'e' || *rest == 'E') && rest[1] && !strchr(" \t", rest[1])) {
    char *end;
    exponent = strtol(rest + 1, &end, 10);
    rest = end;
  }
  if (before + after == 0 || *rest)
    return error_set(err, "expected a positive weight such as 3 or 0.5, found '%s'", text);

  /* Take the digits down to the 18th decimal place, padding with zeros. */
  long places = (long)before + 18 + MAX(-1000, MIN(exponent, 1000));
  fine_count fine = 0;
  for (size_t i = 0; (long)i < places; i++) {
    int digit = i < before ? start[i] : i < before + after ? fraction[i - before] : '0';
    fine = fine * 10 + (unsigned)(digit - '0');
    if (fine > FINE_ONE * FINE_ONE)
      return error_set(err, "the weight %s is above the limit of 1e18", text);
  }
  if (fine == 0)
    return error_set(err, "the weight %s is not positive; the least is 1e-18", text);
  *weight = weight_from_fine(fine);
  return true;
}

struct weight weight_normalize(struct weight weight, uint64_t wanted, uint64_t total) {
  fine_count quotient = weight_apply((struct weight){0, weight.fine / total}, wanted) & FINE_MAX;
  fine_count rest = (weight.fine % total * wanted + total / 2) / total;
  struct weight scaled = weight_from_fine(fine_add(quotient, rest));
  scaled.least = weight.fine;
  return scaled;
}

bool parse_digits(const char *text, size_t length, unsigned base, uint64_t *value) {
  uint64_t result = 0;
  for (size_t i = 0; i < length; i++) {
    unsigned digit = (unsigned char)text[i] - (unsigned)'0';
    if (digit > 9) {
      unsigned letter = ((unsigned char)text[i] | 0x20U) - 'a';
      digit = letter < 6 ? letter + 10 : base;
    }
    if (digit >= base || __builtin_mul_overflow(result, base, &result) ||
        __builtin_add_overflow(result, digit, &result))
      return false;
  }
  *value = result;
  return length > 0;
}
