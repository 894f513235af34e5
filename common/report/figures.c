#include "report/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct figure figure_share(double share) {
  /* Shares that add up to 1 in exact arithmetic may miss it by rounding. */
  const double rounding = 1e-11;
  if (isnan(share))
    return (struct figure){"n/a"};
  if (share <= 0)
    return (struct figure){"-"};
  if (share < 0.0005)
    return (struct figure){"<0.1%"};
  if (fabs(share - 1) < rounding)
    return (struct figure){"100%"};
  if (share >= 0.9995 && share < 1)
    return (struct figure){">99.9%"};
  struct figure figure;
  snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * share);
  return figure;
}

struct figure figure_count(uint64_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
  struct figure figure = {{0}};
  char *out = figure.text;
  for (int i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0)
      *out++ = ',';
    *out++ = digits[i];
  }
  return figure;
}

const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}
