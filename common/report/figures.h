/* Numbers as reports print them. Results are returned by value: figure_share(0.5).text. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H
#include <stdint.h>

struct figure {
  char text[32];
};

/* "41.1%". Only exactly none and all are "-" and "100%"; near them it is "<0.1%" and ">99.9%".
 * NaN is "n/a". */
struct figure figure_share(double share);
/* "1,234,567" */
struct figure figure_count(uint64_t count);
/* "" for 1, otherwise "s". */
const char *plural(uint64_t count);
#endif
