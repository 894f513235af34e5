/* Colour for a terminal. */
#ifndef DIFF_COLOUR_H
#define DIFF_COLOUR_H
#include "base/text.h"

/* The numbers are those of the escape sequences. */
enum colour { PLAIN = 0, BOLD = 1, RED = 31, GREEN = 32, BLUE = 34, CYAN = 36 };

static inline void colour_begin(struct text *out, enum colour colour) {
  if (colour != PLAIN)
    text_add_format(out, "\33[%dm", (int)colour);
}

static inline void colour_end(struct text *out, enum colour colour) {
  if (colour != PLAIN)
    text_add_string(out, "\33[m");
}
#endif
